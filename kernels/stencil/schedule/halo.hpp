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

// A remote read, at some cells of the grid.
struct Need {
  Value read;
  Box region;
};
using Needs = std::vector<Need>;

// Near a mirror, a read finds its value at another offset. Those offsets are among the needs.
Needs needs_of(const Workload& work, const std::vector<VectorOp>& ops);

// What is needed for the cells within `chunk`. Neighbours hold a column at every hop. A multicast
// passes through routers, but gives all of its receivers the same depths.
Halo halo_of(const Needs& needs, Depths chunk, bool multicast);

// The columns that a PE needs just once, whole, and neither for passing on nor in a mirror.
std::set<Column> streamable_columns(const Workload& work, const Needs& needs, bool multicast);

// The columns that one multicast serves share this: their offset is cut down to its sign.
Column line_of(Column column);

}  // namespace wsesim::stencil
