// Where one PE finds the cells of a field, and into which pieces an operation must be cut so that each of its
// operands is one box of one array.
#pragma once

#include "kernels/stencil/schedule/plan.hpp"

namespace wsesim::stencil {

class Pieces {
 public:
  Pieces(const Plan& plan, Coord at)
      : plan_(plan), own_(plan.tiling.block_of(at)), grid_(plan.tiling.seen_from(at, plan.work.whole())) {}

  // A cut goes where a read leaves the block for a separate halo, and around each layer that it finds in a
  // mirror.
  std::vector<Box> of(const VectorOp& op, const Box& cells) const;
  // Cells of a field as they are before a stage, in the PE's own array or its halo.
  Operand in_field(int stage, int field, Box cells, Depths chunk) const;

 private:
  bool is_mirrored(int field, int axis) const {
    return plan_.work.fields[field].boundaries[axis] == Boundary::Mirror;
  }
  std::set<int> cuts(const VectorOp& op, const Box& cells, int axis) const;

  const Plan& plan_;
  Box own_;
  Box grid_;  // Both are counted from the PE's origin.
};

}  // namespace wsesim::stencil
