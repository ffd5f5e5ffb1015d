// Chooses the grid mapping's replicas and tiling from a rough estimate of their time. The estimate only picks
// a layout: reported cycles always come from running it.
#pragma once

#include <optional>

#include "kernels/gnn/grid_blocks.hpp"

namespace wsesim {

// The keys of the grid mapping. What is absent is chosen.
struct GridChoices {
  std::optional<int> replicas;
  std::optional<int> replica_columns;
  std::optional<int> feature_tile;
};

struct GridPlan {
  Mesh replicas;  // How many across and down.
  GridTiling tiling;
  GridBlocks blocks;
};

inline int granule_of(const Aggregation& work) {
  return work.dtype == Type::F16 || work.accumulate == Type::F16 ? 2 : 1;
}

// If nothing fits, it gives the layout that comes nearest.
GridPlan plan_grid(const MappingInput& input, const Machine& machine, GridChoices choices,
                   std::int64_t sram_bytes);

}  // namespace wsesim
