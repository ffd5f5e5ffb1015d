// The matrix cut into blocks for one replica of the grid mapping. Entry (i, j) lies in the column of j's PE
// and the row of i's. A vertex that no entry reads is not sent, and one with no neighbours is not reduced.
#pragma once

#include "kernels/gnn/grid_lines.hpp"

namespace wsesim {

struct GridBlock {
  struct Entry {
    int row;     // The destination's rank.
    int column;  // The source's rank.
  };
  std::vector<Entry> entries;       // By ascending row.
  std::vector<float> coefficients;  // Of each entry, if the aggregation has them.
  int rows_used = 0;
};

struct GridBlocks {
  GridBlocks(const MappingInput& input, Mesh replica, LineOrder sources, LineOrder destinations);

  Mesh replica;
  LineOrder sources;
  LineOrder destinations;
  std::vector<GridBlock> blocks;
};

// How a PE fits its buffers into SRAM.
struct GridTiling {
  int tile = 1;           // Features handled in one pass.
  int source_window = 1;  // Sources gathered at a time.
  // If above 0, a PE keeps sums only for the rows that it has entries in, and spreads them over a window of
  // this many rows for the reduction.
  int row_window = 0;
};

// A block as its PE holds it.
struct GridTables {
  GridTables(const GridBlock& block, GridTiling tiling, int sources, int rows);

  // By source window, with sources counted from the window's start. Each window has two stretches: the
  // entries that are the first of their row, which overwrite its sum, and the others.
  EdgeList edges;
  std::vector<std::uint32_t> edge_starts;
  std::vector<std::uint16_t> row_of_sum;  // Within its row window.
  std::vector<std::uint32_t> sum_starts;  // For each row window.
  int sums = 0;
};

}  // namespace wsesim
