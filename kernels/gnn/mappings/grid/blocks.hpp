// The matrix cut into blocks for one replica of the grid mapping. Entry (i, j) lies in the column of j's PE
// and the row of i's. A vertex that no entry reads is not sent, and one with no neighbours is not reduced.
#pragma once

#include "kernels/gnn/mappings/grid/choices.hpp"
#include "kernels/gnn/mappings/grid/lines.hpp"

namespace wsesim {

struct GridBlock {
  struct Entry {
    int row;     // The destination, by its number in LineOrder::rank.
    int column;  // The source, likewise.
  };
  std::vector<Entry> entries;       // By ascending row.
  std::vector<float> coefficients;  // Of each entry, if the aggregation has them.
  int rows_used = 0;
};

struct GridBlocks {
  GridBlocks(const MappingInput& input, Mesh replica, LineOrder sources, LineOrder destinations);

  // The entries of the slowest column, if it waits for its fullest PE in every source range.
  std::int64_t slowest_column(int source_range) const;

  Mesh replica;
  LineOrder sources;
  LineOrder destinations;
  std::vector<GridBlock> blocks;
};

// A block as its PE holds it.
struct GridTables {
  GridTables(const GridBlock& block, GridTiling tiling, int sources, int rows);

  // By source range, with sources counted from the range's start. Each range has two stretches: the
  // entries that are the first of their row, which overwrite its sum, and the others.
  EdgeList edges;
  std::vector<std::uint32_t> edge_starts;
  std::vector<std::uint16_t> row_of_sum;  // Within its sum range.
  std::vector<std::uint32_t> sum_starts;  // For each sum range.
  int sums = 0;
};

}  // namespace wsesim
