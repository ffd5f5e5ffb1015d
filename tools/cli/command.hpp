// A subcommand of `wsesim`. To add one, write a file like check_command.cpp and list it in commands.cpp.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/core/error.hpp"
#include "sim/core/parameters.hpp"
#include "sim/run/registry.hpp"

namespace wsesim {

// Binds a command's arguments to its fields, and keeps CLI11, which is slow to compile, in one file. A name
// such as "-o,--output" is an option, and one without a dash is positional.
class Arguments {
 public:
  virtual ~Arguments() = default;

  virtual void flag(const std::string& name, bool& value, const std::string& help) = 0;
  virtual void text(const std::string& name, std::string& value, const std::string& help) = 0;
  virtual void required_text(const std::string& name, std::string& value, const std::string& help) = 0;
  // Any number of positional arguments, or an option that may be repeated.
  virtual void texts(const std::string& name, std::vector<std::string>& values, const std::string& help) = 0;
  // All that follows `--`, word for word.
  virtual void rest(const std::string& name, std::vector<std::string>& values, const std::string& help) = 0;
  virtual void integer(const std::string& name, int& value, Range<int> range, const std::string& help) = 0;

  void json_flag(bool& json) { flag("--json", json, "Print one JSON document, and nothing else"); }
};

class Subcommand {
 public:
  virtual ~Subcommand() = default;

  virtual void declare(Arguments& arguments) = 0;
  // It may also fail by throwing an Error.
  virtual ExitCode run() = 0;
};

struct CommandType {
  std::string name;
  std::string description;
  std::unique_ptr<Subcommand> command;
};

std::vector<CommandType> commands();

// The kernels, engines and extensions that a config can name.
Registry builtin_registry();

// The line "LABEL: MESSAGE". A compiler's message, "FILE:LINE:COLUMN: LABEL: ...", has its label already.
std::string labelled(std::string_view label, std::string_view message);
void print_warnings(const std::vector<std::string>& warnings);

}  // namespace wsesim
