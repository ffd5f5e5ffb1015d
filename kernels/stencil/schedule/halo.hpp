// The columns that the operations read from other PEs, and those that must be held on their way.
// A column travels along x first and then along y, so a corner is relayed by the PE where it turns.
#pragma once

#include <map>

#include "kernels/stencil/schedule/lowering.hpp"

namespace wsesim::stencil {

// The z cells from `low` up to `high`.
struct Depths {
  int low = 0;
  int high = 0;

  int size() const { return high - low; }
  friend bool operator==(Depths, Depths) = default;
};

using Halo = std::map<Column, Depths>;

// What the operations need for their cells within `chunk`. Neighbours hold a column at every hop. A multicast
// passes through routers, but gives all of its receivers the same depths.
Halo halo_of(const std::vector<VectorOp>& ops, Depths chunk, bool multicast);

// The columns that a PE needs just once, whole, and not for passing on.
std::set<Column> streamable_columns(const std::vector<VectorOp>& ops, bool multicast);

// The columns that one multicast serves share this: their offset is cut down to its sign.
Column line_of(Column column);

}  // namespace wsesim::stencil
