// What a host can see of a compiled program: its exported names, and each PE's symbols.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "fabric/direction.hpp"

namespace wsesim::csl {

struct HostType {
  enum class Kind : std::uint8_t { Signed, Unsigned, Float, Bool, Pointer, Array, Function, Other };

  std::string name;  // As CSL spells it.
  Kind kind = Kind::Other;
  int bytes = 0;
  int element_bytes = 0;  // Of the innermost element of an array, or of what a pointer points to.
};

// One @export_name. Its id is its place among them.
struct ExportedName {
  std::string name;
  HostType type;
  bool is_mutable = false;
  std::vector<HostType> parameters;  // Of a function.
};

struct Symbol {
  HostType type;
  int address = 0;  // An index into the PE's memory.
};

// A colour on which the host feeds or drains a PE's ramp.
struct HostStream {
  Color color{};
  bool is_input = false;
};

// Shared by all PEs that run the same code.
struct PeInterface {
  std::map<std::string, Symbol> symbols;  // The globals that were kept: `g`, or `alias.g` in a module.
  std::map<std::string, Symbol> exported_variables;                    // By the name given to @export_symbol.
  std::map<std::string, std::vector<std::string>> exported_functions;  // The same, with parameter names.
  std::vector<HostStream> streams;
  std::map<std::string, std::int64_t> notes;  // From @wsesim_note.
  int code_bytes = 0;
  int data_bytes = 0;  // With the stack.
};

}  // namespace wsesim::csl
