// MLIR's text as a tree of operations, in the generic form and in the custom forms that xDSL prints for the
// func, scf, arith, math and stencil dialects. It keeps only what a stencil needs, and checks no types.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace wsesim::stencil::mlir {

// A whole number, or none for a placeholder such as #x_dim.
using Size = std::optional<std::int64_t>;

struct Argument {
  std::string name;          // "%a"
  std::string type;          // Its first word: "!stencil.field", "f32".
  std::string element;       // Of a field.
  std::vector<Size> bounds;  // Of a field: the first cell and the end, axis after axis.
};

struct Operation {
  std::string name;
  int line = 0;
  std::vector<std::string> results;
  std::vector<std::string> operands;
  // Its numbers and bare words, in order, and without the names of attributes: a constant's value, an offset,
  // the bounds of a store, a predicate.
  std::vector<std::string> literals;
  std::vector<Argument> arguments;  // Of its region.
  std::vector<Operation> body;
};

// An InputError begins with "name:line: ".
std::vector<Operation> parse(const std::string& name, std::string_view text);

}  // namespace wsesim::stencil::mlir
