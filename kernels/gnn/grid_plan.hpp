// Chooses the grid mapping's replicas and tiling from a rough estimate of their time. The estimate only picks
// a layout: reported cycles always come from running it.
#pragma once

#include <optional>

#include "kernels/gnn/grid_blocks.hpp"

namespace wsesim {

constexpr int kMaxTiers = 3;

// The keys of the grid mapping. What is absent is chosen.
struct GridChoices {
  std::optional<int> replicas;
  std::optional<int> replica_columns;
  std::optional<int> feature_tile;
  int tiers = 1;  // At most. One whose segments are single PEs does not count.
};

struct GridPlan {
  Mesh replicas;  // How many across and down.
  GridTiling tiling;
  GridBlocks blocks;
};

// What a strategy should aim for: the replica that is likely to be best once neighbours are near each other.
PlacementGoal grid_goal(const Aggregation& work, EdgeLoop loop, const Machine& machine, GridChoices choices);

// If nothing fits, it gives the layout that comes nearest.
GridPlan plan_grid(const MappingInput& input, const Machine& machine, GridChoices choices,
                   std::int64_t sram_bytes);

}  // namespace wsesim
