// The matrix cut into blocks for one replica of the grid mapping. Entry (i, j) lies in the column of j's PE
// and the row of i's. A vertex that no entry reads is not sent, and one with no neighbours is not reduced.
#pragma once

#include "kernels/gnn/mappings/grid/choices.hpp"
#include "kernels/gnn/mappings/grid/lines.hpp"

namespace wsesim {

// A block as its PE holds it.
struct GridTables {
  // By source range, with sources counted from the range's start. Each range has two stretches: the
  // entries that are the first of their row, which overwrite its sum, and the others.
  EdgeList edges;
  std::vector<std::uint32_t> edge_starts;
  std::vector<std::uint16_t> row_of_sum;  // Within its sum range.
  std::vector<std::uint32_t> sum_starts;  // For each sum range.
  int sums = 0;
};

// How the grid mapping lays out an aggregation. All replicas are alike, but for their features.
struct GridPlan {
  Mesh replicas;  // How many lie across and down.
  Mesh replica;   // The PEs of one.
  GridTiling tiling;
  LineOrder sources;
  LineOrder destinations;
  std::vector<GridTables> tables;  // By PE of a replica.
  // The bytes by which it exceeds the SRAM, and then its estimated cycles. The least is the best.
  std::pair<std::int64_t, double> score;
};

// The tables for the rest of `plan`. `scaled` has the placement on one replica.
std::vector<GridTables> cut_blocks(const MappingInput& scaled, const GridPlan& plan);

}  // namespace wsesim
