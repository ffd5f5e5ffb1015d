// Which cells each PE owns: a block of whole z columns. The last block of a row or column may be smaller.
#pragma once

#include "fabric/direction.hpp"
#include "kernels/stencil/language/workload.hpp"

namespace wsesim::stencil {

constexpr int axis_of(Direction direction) { return direction == East || direction == West ? 0 : 1; }
constexpr int sign_of(Direction direction) { return direction == East || direction == South ? 1 : -1; }

struct Tiling {
  Triple grid{};
  Triple block{};
  bool periodic = false;

  int pes(int axis) const { return divide_up(grid[axis], block[axis]); }
  Mesh used() const { return {pes(0), pes(1)}; }
  bool is_one_column() const { return block[0] == 1 && block[1] == 1; }

  // The cells on `axis` of the PE at `position`, which may lie beyond the edge.
  int width(int axis, int position) const {
    if (periodic) position = wrapped(position, pes(axis));
    return position < 0 ? 0 : std::clamp(grid[axis] - position * block[axis], 0, block[axis]);
  }
  Triple origin(Coord at) const { return {at.x * block[0], at.y * block[1], 0}; }

  // The block of the PE that is `hops` away, with the cells counted from the origin of `at`.
  Box block_of(Coord at, Coord hops = {}) const {
    Box box{{}, grid};
    for (const int axis : {0, 1}) {
      const int position = axis == 0 ? at.x : at.y;
      const int away = axis == 0 ? hops.x : hops.y;
      for (int hop = 0; hop < away; ++hop) box.low[axis] += width(axis, position + hop);
      for (int hop = -1; hop >= away; --hop) box.low[axis] -= width(axis, position + hop);
      box.high[axis] = box.low[axis] + width(axis, position + away);
    }
    return box;
  }
  // The part of a region of the grid that the PE owns, counted likewise.
  Box share_of(Coord at, const Box& region) const {
    return intersection(region.shifted({-at.x * block[0], -at.y * block[1], 0}), block_of(at));
  }

  // How many PEs a wavelet that travels in `direction` has behind it at `at`.
  int position_along(Direction direction, Coord at) const {
    const int position = axis_of(direction) == 0 ? at.x : at.y;
    return sign_of(direction) > 0 ? position : pes(axis_of(direction)) - 1 - position;
  }
};

}  // namespace wsesim::stencil
