// What the layout and every PE's code share while a program is compiled: files, types, strings and warnings.
#pragma once

#include <map>
#include <set>

#include "kernels/csl/comptime/types.hpp"
#include "kernels/csl/options.hpp"
#include "sim/core/machine.hpp"

namespace wsesim::csl {

class Workspace {
 public:
  Workspace(const Options& options, const Machine& machine);

  // `name` is a path from the folder of the file at `from`, or a library's name in angle brackets.
  const SyntaxTree& load(const std::string& name, Position from);
  const std::string& intern(std::string_view text);
  // A string's number in `recorded_strings`.
  int record(const std::string& text);
  void warn(Position at, std::string_view message);

  const Options& options;
  const Machine& machine;
  Types types;
  const Type* half;  // The 16-bit float that run-time code uses.
  std::vector<std::shared_ptr<const SourceFile>> files;
  std::vector<std::string> recorded_strings;
  std::vector<std::string> warnings;
  std::string printed;

 private:
  const SyntaxTree* try_load(const std::string& path, const SourceReader& read, bool is_library);

  std::map<std::string, std::unique_ptr<SyntaxTree>> trees_;
  std::map<std::pair<const SourceFile*, const std::string*>, const SyntaxTree*> imports_;
  std::set<std::string, std::less<>> strings_;
  std::map<const std::string*, int> string_numbers_;
};

}  // namespace wsesim::csl
