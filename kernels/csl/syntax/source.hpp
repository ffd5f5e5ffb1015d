// Source files, places in them, and the messages that point at such a place.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "sim/core/error.hpp"

namespace wsesim::csl {

// Wide enough for every integer type, with room to see that a result does not fit.
using Wide = __int128_t;

std::string decimal(Wide value);

struct SourceFile {
  std::string path;
  std::string text;
  bool is_library = false;

  std::string_view line(int number) const;
};

struct Position {
  const SourceFile* file = nullptr;
  int line = 0;  // Lines and columns count from 1.
  int column = 0;
};

// `file:line:column: severity: message`, then the line, then a caret under the column.
std::string point_at(Position at, std::string_view severity, std::string_view message);

class CompileError : public Error {
 public:
  // Whether the fault surely lies in the program, or only shows once something needs the value.
  enum class Blame : std::uint8_t { Program, Use };

  CompileError(Position at, std::string_view message, Blame blame = Blame::Program,
               ExitCode code = ExitCode::BadInput);

  // Adds a link to the chain of calls and imports that led here.
  void add_note(Position at, std::string_view note);
  Blame blame() const { return blame_; }

 private:
  std::string message_;
  Position at_;
  Blame blame_;
  int notes_ = 0;
};

}  // namespace wsesim::csl
