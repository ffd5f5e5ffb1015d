#include "kernels/gnn/mappings/grid/blocks.hpp"

#include <numeric>

#include "kernels/gnn/mappings/grid/segments.hpp"
#include "sim/core/error.hpp"

namespace wsesim {

GridBlocks::GridBlocks(const MappingInput& input, Mesh replica, LineOrder source_order,
                       LineOrder destination_order)
    : replica(replica),
      sources(std::move(source_order)),
      destinations(std::move(destination_order)),
      blocks(replica.size()) {
  const Graph& graph = input.work.graph;
  std::vector<std::uint16_t> column_of(graph.vertices);
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex)
    column_of[vertex] = fold(input.placement.at(vertex), input.placement.units, replica).x;

#pragma omp parallel for schedule(dynamic) if (graph.entries() > 1'000'000)
  for (int y = 0; y < replica.height; ++y) {
    std::vector<std::uint32_t> rows;
    for (int owner = 0; owner < replica.width; ++owner) {
      const std::vector<std::uint32_t>& members = destinations.members[replica.index({owner, y})];
      rows.insert(rows.end(), members.begin(), members.end());
    }
    std::ranges::stable_sort(rows, {}, [this](std::uint32_t vertex) { return destinations.rank[vertex]; });
    for (const std::uint32_t vertex : rows) {
      const int row = destinations.rank[vertex];
      for (std::uint64_t entry = graph.row_start[vertex]; entry < graph.row_start[vertex + 1]; ++entry) {
        const std::uint32_t source = index_of(graph.sources[entry]);
        GridBlock& block = blocks[replica.index({column_of[source], y})];
        if (block.entries.empty() || block.entries.back().row != row) ++block.rows_used;
        block.entries.push_back({row, sources.rank[source]});
        if (input.work.has_coefficients())
          block.coefficients.push_back(static_cast<float>(input.work.coefficient(vertex, entry)));
      }
    }
  }
}

std::int64_t GridBlocks::slowest_column(int source_range) const {
  const int ranges = divide_up(sources.most_items(), source_range);
  std::int64_t slowest = 0;
  for (int x = 0; x < replica.width; ++x) {
    std::vector<int> fullest(ranges);
    for (int y = 0; y < replica.height; ++y) {
      std::vector<int> counts(ranges);
      for (const GridBlock::Entry entry : blocks[replica.index({x, y})].entries)
        ++counts[entry.column / source_range];
      std::ranges::transform(fullest, counts, fullest.begin(), std::ranges::max);
    }
    slowest = std::max(slowest, std::accumulate(fullest.begin(), fullest.end(), std::int64_t{0}));
  }
  return slowest;
}

GridTables::GridTables(const GridBlock& block, GridTiling tiling, int sources, int rows)
    : edge_starts(2 * divide_up(sources, tiling.source_range) + 1),
      sums(tiling.sum_range > 0 ? block.rows_used : rows) {
  if (sums > EdgeList::kMaxIndex + 1)
    throw FitError("a PE has sums for more than 65,536 rows, the most that an entry can name");
  if (tiling.source_range > EdgeList::kMaxIndex + 1)
    throw FitError("a round has more than 65,536 sources, the most that an entry can name");
  if (tiling.sum_range > 0) sum_starts.resize(divide_up(rows, tiling.sum_range) + 1);
  std::vector<std::uint32_t> stretch_of;
  for (std::size_t i = 0, first = 0; i < block.entries.size(); ++i) {
    stretch_of.push_back(2 * (block.entries[i].column / tiling.source_range) + 1);
    if (block.entries[i].row != block.entries[first].row || stretch_of[i] < stretch_of[first]) first = i;
    if (i + 1 == block.entries.size() || block.entries[i + 1].row != block.entries[i].row)
      --stretch_of[first];
  }
  for (const std::uint32_t stretch : stretch_of) ++edge_starts[stretch + 1];
  std::partial_sum(edge_starts.begin(), edge_starts.end(), edge_starts.begin());

  std::vector<std::uint32_t> next = edge_starts;
  edges.indices.resize(2 * block.entries.size());
  edges.coefficients.resize(block.coefficients.size());
  for (std::size_t i = 0; i < block.entries.size(); ++i) {
    const auto [row, column] = block.entries[i];
    if (tiling.sum_range > 0 && (i == 0 || block.entries[i - 1].row != row)) {
      row_of_sum.push_back(static_cast<std::uint16_t>(row % tiling.sum_range));
      ++sum_starts[row / tiling.sum_range + 1];
    }
    const std::size_t place = next[stretch_of[i]]++;
    edges.indices[2 * place] = static_cast<std::uint16_t>(tiling.sum_range > 0 ? row_of_sum.size() - 1 : row);
    edges.indices[2 * place + 1] = static_cast<std::uint16_t>(column % tiling.source_range);
    if (!block.coefficients.empty()) edges.coefficients[place] = block.coefficients[i];
  }
  std::partial_sum(sum_starts.begin(), sum_starts.end(), sum_starts.begin());
}

}  // namespace wsesim
