// Chooses the grid mapping's replicas, tiers and tiling, and cuts the matrix to suit.
#pragma once

#include "kernels/gnn/mappings/grid/blocks.hpp"
#include "kernels/gnn/mappings/grid/load.hpp"

namespace wsesim {

struct GridPlan {
  Mesh replicas;  // How many across and down.
  GridTiling tiling;
  GridBlocks blocks;
};

// What a strategy should aim for: the replica that is likely to be best once neighbours are near each other.
ReplicaCost expected_replica(const Aggregation& work, EdgeLoop loop, const Machine& machine,
                             GridChoices choices);

// If nothing fits, these give the layout that comes nearest.
Mesh best_replicas(const MappingInput& input, const Machine& machine, GridChoices choices,
                   std::int64_t sram_bytes);
GridPlan plan_grid(const MappingInput& input, const Machine& machine, GridChoices choices,
                   std::int64_t sram_bytes);

}  // namespace wsesim
