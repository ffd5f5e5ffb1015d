// The matrix cut into blocks for one replica of the grid mapping. Entry (i, j) lies in the column of j's PE
// and the row of i's. A vertex that no entry reads is not sent, and one with no neighbours is not reduced.
#pragma once

#include <span>
#include <vector>

#include "kernels/gnn/mapping.hpp"

namespace wsesim {

// Scales a position on the whole mesh to one on a replica.
inline Coord fold(Coord at, Mesh whole, Mesh replica) {
  return {at.x * replica.width / whole.width, at.y * replica.height / whole.height};
}

// Which vertices take part as sources.
std::vector<bool> find_sources(const Graph& graph);

// The order in which vertices travel along the columns, as sources, or along the rows, as destinations.
struct LineOrder {
  std::vector<std::vector<int>> starts;  // For each line, where each PE's items begin, and the end.
  std::vector<int> rank;                 // Of each vertex in its line, if it takes part.
  std::vector<std::vector<std::uint32_t>> members;  // Of each PE; those that take part come first.

  int longest() const;
};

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
  GridBlocks(const MappingInput& input, Mesh replica);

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

  EdgeList edges;  // By source window, with sources counted from the window's start.
  std::vector<std::uint32_t> edge_starts;
  std::vector<std::uint16_t> row_of_sum;  // Within its row window.
  std::vector<std::uint32_t> sum_starts;  // For each row window.
  int sums = 0;
};

}  // namespace wsesim
