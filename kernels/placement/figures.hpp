// How good a placement is, by counting and with no simulation.
#pragma once

#include "kernels/placement/placement.hpp"

namespace wsesim {

// An imbalance is the most on one unit over the mean of all units, so 1 is even.
struct PlacementFigures {
  std::uint64_t cut_entries = 0;  // Those whose two vertices are on different units.
  std::uint64_t most_vertices = 0;
  double vertex_imbalance = 1;
  std::uint64_t most_entries = 0;  // Where `mapping` works on them.
  double entry_imbalance = 1;
};

// How many entries each unit works on under `mapping`.
std::vector<std::int64_t> entries_by_unit(const Graph& graph, const Placement& placement,
                                          PlacementGoal::Mapping mapping);
std::uint64_t cut_entries(const Graph& graph, const Placement& placement);
PlacementFigures figures_of(const Graph& graph, const Placement& placement, PlacementGoal::Mapping mapping);

// The links crossed if every vertex is multicast from its PE, along x and then y, to the PEs that aggregate
// from it.
std::uint64_t multicast_hops(const Graph& graph, const Placement& placement);

}  // namespace wsesim
