// Chooses the grid mapping's replicas, tiers and tiling, and cuts the matrix to suit.
#pragma once

#include "kernels/gnn/mappings/grid/blocks.hpp"
#include "kernels/gnn/mappings/grid/load.hpp"

namespace wsesim {

// What a strategy should aim for: the replica that is likely to be best once neighbours are near each other.
ReplicaCost expected_replica(const Aggregation& work, EdgeLoop loop, const Machine& machine,
                             GridChoices choices);

// The plan that is likely to take the fewest cycles. If none fits, it is the one that comes nearest.
GridPlan plan_grid(const MappingInput& input, const Machine& machine, GridChoices choices);

}  // namespace wsesim
