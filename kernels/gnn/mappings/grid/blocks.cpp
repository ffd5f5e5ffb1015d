#include "kernels/gnn/mappings/grid/blocks.hpp"

#include <numeric>

#include "sim/core/error.hpp"
#include "sim/core/parallel.hpp"

namespace wsesim {
namespace {

struct Block {
  struct Entry {
    int row;     // The destination, by its number in LineOrder::rank.
    int column;  // The source, likewise.
  };
  std::vector<Entry> entries;       // By ascending row.
  std::vector<float> coefficients;  // Of each entry, if the aggregation has them.
  int rows_used = 0;
};

// The blocks of one row of PEs.
std::vector<Block> blocks_in_row(const Aggregation& work, const GridPlan& plan,
                                 std::span<const std::uint16_t> column_of, int y) {
  const Graph& graph = work.graph;
  std::vector<std::uint32_t> rows;
  for (int owner = 0; owner < plan.replica.width; ++owner) {
    const std::vector<std::uint32_t>& members = plan.destinations.members[plan.replica.index({owner, y})];
    rows.insert(rows.end(), members.begin(), members.end());
  }
  std::ranges::stable_sort(rows, {}, [&](std::uint32_t vertex) { return plan.destinations.rank[vertex]; });
  std::vector<Block> blocks(plan.replica.width);
  for (const std::uint32_t vertex : rows) {
    const int row = plan.destinations.rank[vertex];
    for (std::uint64_t entry = graph.row_start[vertex]; entry < graph.row_start[vertex + 1]; ++entry) {
      const std::uint32_t source = index_of(graph.sources[entry]);
      Block& block = blocks[column_of[source]];
      if (block.entries.empty() || block.entries.back().row != row) ++block.rows_used;
      block.entries.push_back({row, plan.sources.rank[source]});
      if (work.has_coefficients())
        block.coefficients.push_back(static_cast<float>(work.coefficient(vertex, entry)));
    }
  }
  return blocks;
}

// `sources` and `rows` are how many pass the block's PE.
GridTables tables_of(const Block& block, GridTiling tiling, int sources, int rows) {
  GridTables tables{.sums = tiling.sum_range > 0 ? block.rows_used : rows};
  tables.edge_starts.resize(2 * divide_up(sources, tiling.source_range) + 1);
  if (tables.sums > EdgeList::kMaxIndex + 1)
    throw FitError("a PE has sums for more than 65,536 rows, the most that an entry can name");
  if (tiling.source_range > EdgeList::kMaxIndex + 1)
    throw FitError("a round has more than 65,536 sources, the most that an entry can name");
  if (tiling.sum_range > 0) tables.sum_starts.resize(divide_up(rows, tiling.sum_range) + 1);
  std::vector<std::uint32_t> stretch_of;
  for (std::size_t i = 0, first = 0; i < block.entries.size(); ++i) {
    stretch_of.push_back(2 * (block.entries[i].column / tiling.source_range) + 1);
    if (block.entries[i].row != block.entries[first].row || stretch_of[i] < stretch_of[first]) first = i;
    if (i + 1 == block.entries.size() || block.entries[i + 1].row != block.entries[i].row)
      --stretch_of[first];
  }
  for (const std::uint32_t stretch : stretch_of) ++tables.edge_starts[stretch + 1];
  std::partial_sum(tables.edge_starts.begin(), tables.edge_starts.end(), tables.edge_starts.begin());

  std::vector<std::uint32_t> next = tables.edge_starts;
  tables.edges.indices.resize(2 * block.entries.size());
  tables.edges.coefficients.resize(block.coefficients.size());
  for (std::size_t i = 0; i < block.entries.size(); ++i) {
    const auto [row, column] = block.entries[i];
    if (tiling.sum_range > 0 && (i == 0 || block.entries[i - 1].row != row)) {
      tables.row_of_sum.push_back(static_cast<std::uint16_t>(row % tiling.sum_range));
      ++tables.sum_starts[row / tiling.sum_range + 1];
    }
    const std::size_t place = next[stretch_of[i]]++;
    tables.edges.indices[2 * place] =
        static_cast<std::uint16_t>(tiling.sum_range > 0 ? tables.row_of_sum.size() - 1 : row);
    tables.edges.indices[2 * place + 1] = static_cast<std::uint16_t>(column % tiling.source_range);
    if (!block.coefficients.empty()) tables.edges.coefficients[place] = block.coefficients[i];
  }
  std::partial_sum(tables.sum_starts.begin(), tables.sum_starts.end(), tables.sum_starts.begin());
  return tables;
}

}  // namespace

std::vector<GridTables> cut_blocks(const MappingInput& scaled, const GridPlan& plan) {
  const Graph& graph = scaled.work.graph;
  std::vector<std::uint16_t> column_of(graph.vertices);
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex)
    column_of[vertex] = scaled.placement.at(vertex).x;

  std::vector<GridTables> tables(plan.replica.size());
  ParallelGuard guard;
#pragma omp parallel for schedule(dynamic) if (graph.entries() > 1'000'000)
  for (int y = 0; y < plan.replica.height; ++y) {
    guard.run([&] {
      const std::vector<Block> blocks = blocks_in_row(scaled.work, plan, column_of, y);
      for (int x = 0; x < plan.replica.width; ++x) {
        tables[plan.replica.index({x, y})] =
            tables_of(blocks[x], plan.tiling, plan.sources.items(x, y), plan.destinations.items(y, x));
      }
    });
  }
  guard.rethrow();
  return tables;
}

}  // namespace wsesim
