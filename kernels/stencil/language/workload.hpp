// What a stencil computes, apart from any machine: its grid, its fields and scalars, and the stages of a
// step.
#pragma once

#include <optional>
#include <string>

#include "kernels/stencil/language/expression.hpp"

namespace wsesim::stencil {

enum class Precision : std::uint8_t { F32, F16 };
enum class Boundary : std::uint8_t { Fixed, Zero, Periodic, Mirror };
using Boundaries = std::array<Boundary, kAxes>;

inline constexpr std::array kAxisNames{"x", "y", "z"};
inline constexpr std::array kBoundaryNames{"fixed", "zero", "periodic", "mirror"};

// The position that a read of an axis with `length` cells really reaches, or none if it gives 0.
std::optional<int> reached(int position, int length, Boundary boundary);

// The first values of a field, or the signal of a source.
struct Initial {
  enum class Kind : std::uint8_t { Noise, Formula, File };

  Kind kind = Kind::Noise;
  Nodes formula;  // Its last node gives the value. Its scalars are x, y and z as written, or the step.
  std::string file;
};

struct Field {
  std::string name;
  Boundaries boundaries{};
  std::optional<int> along;  // The one axis on which an input varies, if it has just one.
  Initial initial;
};

struct Scalar {
  std::string name;  // Empty for a value that one stage hands to the next.
  double first = 0;
};

struct Output {
  int target = 0;  // A field, or in a stage that is no Update a scalar.
  int root = kNoNode;
  Box cells;  // Those that an update assigns, while the others keep their value; or that a reduction covers.
};

// A stage as written becomes up to five of these. All outputs of one are computed from the values before it.
struct Stage {
  enum class Kind : std::uint8_t {
    Update,  // Of fields.
    Reduce,  // Each root is a reduction, and no other node is.
    Assign,  // Of scalars, from scalars.
    Points   // The sources add their signals, and then the receivers are read.
  };

  Kind kind = Kind::Update;
  Nodes nodes;  // Only those that an output uses.
  std::vector<Output> outputs;

  bool sweeps() const { return kind == Kind::Update || kind == Kind::Reduce; }
  const Output* update_of(int field) const;
  // The field that an output is a plain copy of, as in `prev: u`, or -1.
  int copied_field(const Output& output) const;
  bool reads(int field) const;
  Reach reach_into(int field) const;
  // For each node, the cells at which it is needed.
  std::vector<Box> node_regions() const;
};

// A source or a receiver.
struct Point {
  int field = 0;
  Triple at{};
  Initial signal;
};

struct Workload {
  Triple grid{1, 1, 1};
  int dimensions = 3;
  std::int64_t steps = 1;  // With `until`, the most.
  Precision precision = Precision::F32;
  std::vector<Field> fields;
  std::vector<Scalar> scalars;
  std::vector<Stage> stages;
  std::optional<int> until;  // The scalar that ends the run, after the step in which it is not 0.
  std::vector<Point> sources;
  std::vector<Point> receivers;
  std::vector<std::string> warnings;

  Box whole() const { return {{}, grid}; }
  bool is_changed_by(const Stage& stage, int field) const;
  bool is_input(int field) const;  // No stage changes it.
  bool wraps(int axis) const;      // Some field is periodic on it.
  // The cells that a step computes: the largest count of any update that is not a plain copy.
  std::int64_t updated_cells() const;

  // Each operator, function and reduction as written. A `let` counts once, and a sign not at all.
  int flops_per_cell() const;
  std::int64_t flops_per_step() const;

  // Sixteen hexadecimal digits that name the work of one step: the grid, precision, boundaries and
  // expressions. The count of steps, the initial values, spacing and the names of constants and `let`s do not
  // change it.
  std::string hash() const;

  // The same work with its axes reordered: axis i of the result is axis `order[i]` of this.
  Workload transposed(Triple order) const;
};

}  // namespace wsesim::stencil
