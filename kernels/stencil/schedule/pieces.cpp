#include "kernels/stencil/schedule/pieces.hpp"

namespace wsesim::stencil {

std::set<int> Pieces::cuts(const VectorOp& op, const Box& cells, int axis) const {
  std::set<int> found{cells.low[axis], cells.high[axis]};
  for (const Value& read : op.sources()) {
    for (int cut = cells.low[axis] + 1; cut < cells.high[axis] && read.is_remote(); ++cut) {
      const int reached = cut + read.offset[axis];
      const bool leaves_block = !plan_.is_padded && (reached == 0 || reached == own_.high[axis]);
      const bool is_outside = reached <= grid_.low[axis] || reached >= grid_.high[axis];
      if (leaves_block || (is_outside && is_mirrored(read.index, axis))) found.insert(cut);
    }
  }
  return found;
}

std::vector<Box> Pieces::of(const VectorOp& op, const Box& cells) const {
  std::vector<Box> pieces;
  if (cells.empty()) return pieces;
  const std::set<int> xs = cuts(op, cells, 0);
  const std::set<int> ys = cuts(op, cells, 1);
  for (auto x = xs.begin(); std::next(x) != xs.end(); ++x) {
    for (auto y = ys.begin(); std::next(y) != ys.end(); ++y)
      pieces.push_back({{*x, *y, cells.low[2]}, {*std::next(x), *std::next(y), cells.high[2]}});
  }
  return pieces;
}

Operand Pieces::in_field(int stage, int field, Box cells, Depths chunk) const {
  for (const int axis : {0, 1}) {
    if (!is_mirrored(field, axis) || grid_.spans(axis, cells.low[axis])) continue;
    cells.low[axis] =
        grid_.low[axis] + *reached(cells.low[axis] - grid_.low[axis], grid_.size(axis), Boundary::Mirror);
    cells.high[axis] = cells.low[axis] + 1;
  }
  if (plan_.is_padded || (own_.spans(0, cells.low[0]) && own_.spans(1, cells.low[1])))
    return plan_.memory->in_slot(plan_.rotation->read_slot(stage, field), cells);
  return plan_.memory->in_halo(field, cells, own_, chunk);
}

}  // namespace wsesim::stencil
