// What a stencil computes, apart from any machine: its grid, its fields and their update expressions.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "kernels/stencil/language/box.hpp"

namespace wsesim::stencil {

enum class Precision : std::uint8_t { F32, F16 };
enum class Boundary : std::uint8_t { Fixed, Zero, Periodic };

constexpr int kNoNode = -1;

// One term of an expression, as written but for arithmetic on numbers alone, which has been done.
struct Node {
  enum class Kind : std::uint8_t { Number, Read, Negate, Add, Subtract, Multiply, Divide };

  Kind kind = Kind::Number;
  int left = kNoNode;  // Operands come earlier in Workload::nodes. A `let` is one node with several users.
  int right = kNoNode;
  double number = 0;
  int field = 0;  // Read, as it was before the step.
  Triple offset{};
};

struct Initial {
  enum class Kind : std::uint8_t { Noise, Constant, File };

  Kind kind = Kind::Noise;
  double constant = 0;
  std::string file;
};

struct Field {
  std::string name;
  int update = kNoNode;  // An input has none.
  Box updated;           // The cells that a step assigns. The others keep their value.
  Initial initial;
};

struct Workload {
  Triple grid{1, 1, 1};
  int dimensions = 3;
  std::int64_t steps = 1;
  Precision precision = Precision::F32;
  Boundary boundary = Boundary::Fixed;
  std::vector<Field> fields;
  std::vector<Node> nodes;  // Only those that an update uses.

  Box whole() const { return {{}, grid}; }
  // The field that `field` is a plain copy of, as in `prev: u`, or -1.
  int copied_field(int field) const;
  // The cells that a step computes: the largest count of any field that is not a plain copy.
  std::int64_t updated_cells() const;

  Reach reach_into(int field) const;
  // For each node, the cells at which it is needed.
  std::vector<Box> node_regions() const;

  // Each +, -, * and / as written. A `let` counts once, and a sign not at all.
  int flops_per_cell() const;
  std::int64_t flops_per_step() const;

  // Sixteen hexadecimal digits that name the work of one step: the grid, precision, boundary and expressions.
  // The count of steps, the initial values, spacing and the names of constants and `let`s do not change it.
  std::string hash() const;

  // The same work with its axes reordered: axis i of the result is axis `order[i]` of this.
  Workload transposed(Triple order) const;
};

}  // namespace wsesim::stencil
