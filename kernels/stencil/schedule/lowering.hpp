// From update expressions to the vector operations of one chunk. They are the same on every PE.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "kernels/stencil/schedule/rotation.hpp"
#include "pe/operation.hpp"

namespace wsesim::stencil {

struct Value {
  enum class Kind : std::uint8_t { None, Constant, Read, Output, Temporary };

  Kind kind = Kind::None;
  int index = 0;  // Of the field or the temporary.
  Triple offset{};
  double constant = 0;

  static Value number(double value) { return {.kind = Kind::Constant, .constant = value}; }
  static Value temporary(int index) { return {Kind::Temporary, index}; }
  // Whether it reads beyond the cell's own z column, and so may need the halo.
  bool is_remote() const { return kind == Kind::Read && (offset[0] != 0 || offset[1] != 0); }
  friend bool operator==(const Value&, const Value&) = default;
};

// to = a (opcode) b, or a + b * factor.
struct VectorOp {
  Opcode opcode = Opcode::Move;
  Value to;
  Value a;
  Value b;
  double factor = 0;
  Box region;  // The cells of the grid that need it.
};

// A field's z column at an offset in x and y.
struct Column {
  int field = 0;
  int dx = 0;
  int dy = 0;

  static Column of(const Value& read) { return {read.index, read.offset[0], read.offset[1]}; }
  friend auto operator<=>(const Column&, const Column&) = default;
};

struct Lowered {
  std::vector<VectorOp> before;    // These need no halo.
  std::vector<VectorOp> arrivals;  // Multiply-adds whose `b` comes straight from the fabric.
  std::vector<VectorOp> after;
  int temporaries = 0;

  std::vector<VectorOp> all() const;
};

// One operation for each one that is written.
Lowered lower_as_written(const Workload& work, const Rotation& rotation);
// With constants multiplied out, like terms merged, coefficients shared and multiply-adds.
// A term of a sum that reads one of the `streamed` columns becomes an arrival.
Lowered lower_factored(const Workload& work, const Rotation& rotation, const std::set<Column>& streamed);

// Renumbers the temporaries so that one whose value is dead is used again.
void share_temporaries(Lowered& lowered);

// "u' = u' + 0.04 * u[-1,0,0]". `work` is the workload as written, and `order` how the operation's was
// transposed.
std::string describe(const VectorOp& op, const Workload& work, Triple order);

}  // namespace wsesim::stencil
