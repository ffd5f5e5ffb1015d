// From a stage's expressions to the operations of one chunk. They are the same on every PE.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "kernels/stencil/language/workload.hpp"
#include "pe/operation.hpp"

namespace wsesim::stencil {

constexpr int kNoScalar = -1;

struct Value {
  // A profile is an input along one axis, and a total the scalar that a reduction adds up.
  enum class Kind : std::uint8_t { None, Constant, Read, Profile, Scalar, Output, Total, Temporary };

  Kind kind = Kind::None;
  int index = 0;  // Of the field, scalar or temporary.
  Triple offset{};
  double constant = 0;

  static Value number(double value) { return {.kind = Kind::Constant, .constant = value}; }
  static Value temporary(int index) { return {Kind::Temporary, index}; }
  static Value of_leaf(const Workload& work, const Node& node);
  // Whether it reads beyond the cell's own z column, and so may need the halo.
  bool is_remote() const { return kind == Kind::Read && (offset[0] != 0 || offset[1] != 0); }
  friend bool operator==(const Value&, const Value&) = default;
};

// to = a (opcode) b, or a + b * factor * scalar.
struct VectorOp {
  Opcode opcode = Opcode::Move;
  Value to;
  Value a;
  Value b;
  double factor = 0;
  Box region;  // The cells of the grid that need it.
  int scalar = kNoScalar;
  // A function that the machine has no vector operation for. It is then a scalar loop, in place of `opcode`.
  std::optional<Node::Kind> function;
  Value test;

  static VectorOp of(Node::Kind kind, Value to, std::array<Value, 3> operands, const Box& region);
  std::array<Value, 3> sources() const { return {a, b, test}; }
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
  // Whether every use of the field's old value is at the cell itself, and comes before its new one is
  // written.
  bool may_write_in_place(int field) const;
};

// One operation for each one that is written.
Lowered lower_as_written(const Workload& work, const Stage& stage);
// With constants multiplied out, like terms merged, coefficients shared and multiply-adds.
// A term of a sum that reads one of the `streamed` columns becomes an arrival.
Lowered lower_factored(const Workload& work, const Stage& stage, const std::set<Column>& streamed);

// Renumbers the temporaries so that one whose value is dead is used again.
void share_temporaries(Lowered& lowered);

// "u' = u' + 0.04 * u[-1,0,0]". `work` is the workload as written, and `order` how the operation's was
// transposed.
std::string describe(const VectorOp& op, const Workload& work, Triple order);

}  // namespace wsesim::stencil
