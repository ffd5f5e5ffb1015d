// The ways in which the grid mapping can be laid out.
#pragma once

#include <optional>

#include "kernels/gnn/mappings/grid/segments.hpp"

namespace wsesim {

// The keys of the grid mapping. One that is absent is `auto`.
struct GridChoices {
  std::optional<int> replicas;
  std::optional<int> replica_columns;
  std::optional<int> feature_tile;
  int tiers = 1;  // The most on a line. A tier whose segments are single PEs does not count.
  std::optional<int> rounds;
};

// The PEs of one replica, if so many lie across and down.
inline Mesh replica_of(Mesh mesh, Mesh replicas) {
  return {mesh.width / replicas.width, mesh.height / replicas.height};
}

// How a PE fits its buffers into SRAM.
struct GridTiling {
  int feature_tile = 1;  // The features that one pass over the entries handles.
  int source_range = 1;  // The sources that are gathered at a time.
  int rounds = 1;        // If above 1, each source range is a round. See rounds.hpp.
  // If above 0, a PE keeps sums only for the rows that it has entries in. For the reduction it spreads them
  // over a buffer of this many rows, one range after another.
  int sum_range = 0;
};

}  // namespace wsesim
