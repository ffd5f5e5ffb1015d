// The ways in which the grid mapping can be laid out.
#pragma once

#include <optional>

#include "kernels/gnn/mappings/grid/segments.hpp"

namespace wsesim {

// The keys of the grid mapping. What is absent is chosen.
struct GridChoices {
  std::optional<int> replicas;
  std::optional<int> replica_columns;
  std::optional<int> feature_tile;
  int tiers = 1;  // At most. One whose segments are single PEs does not count.
  std::optional<int> rounds;
};

// The PEs of one replica, if so many lie across and down.
inline Mesh replica_of(Mesh mesh, Mesh replicas) {
  return {mesh.width / replicas.width, mesh.height / replicas.height};
}

// How a PE fits its buffers into SRAM.
struct GridTiling {
  int tile = 1;           // Features handled in one pass.
  int source_window = 1;  // Sources gathered at a time.
  int rounds = 1;         // If above 1, each of those windows is a round. See grid_rounds.hpp.
  // If above 0, a PE keeps sums only for the rows that it has entries in, and spreads them over a window of
  // this many rows for the reduction.
  int row_window = 0;
};

}  // namespace wsesim
