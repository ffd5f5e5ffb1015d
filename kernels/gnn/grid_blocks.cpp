#include "kernels/gnn/grid_blocks.hpp"

#include <numeric>

#include "sim/core/error.hpp"

namespace wsesim {
namespace {

LineOrder order_along(Direction forward, Mesh replica, const std::vector<std::uint32_t>& pe_of,
                      auto takes_part) {
  const bool along_rows = forward == East;
  const int length = along_rows ? replica.width : replica.height;
  LineOrder order{std::vector<std::vector<int>>(along_rows ? replica.height : replica.width, {0}),
                  std::vector<int>(pe_of.size()), std::vector<std::vector<std::uint32_t>>(replica.size())};
  for (std::uint32_t vertex = 0; vertex < pe_of.size(); ++vertex)
    order.members[pe_of[vertex]].push_back(vertex);
  for (int line = 0; line < std::ssize(order.starts); ++line) {
    int rank = 0;
    for (int position = 0; position < length; ++position) {
      std::vector<std::uint32_t>& members =
          order.members[replica.index(along_rows ? Coord{position, line} : Coord{line, position})];
      const auto rest = std::stable_partition(members.begin(), members.end(), takes_part);
      for (auto vertex = members.begin(); vertex != rest; ++vertex) order.rank[*vertex] = rank++;
      order.starts[line].push_back(rank);
    }
  }
  return order;
}

}  // namespace

std::vector<bool> find_sources(const Graph& graph) {
  std::vector<bool> is_source(graph.vertices);
  for (const VertexId source : graph.sources) is_source[index_of(source)] = true;
  return is_source;
}

int LineOrder::longest() const {
  int items = 0;
  for (const std::vector<int>& line : starts) items = std::max(items, line.back());
  return items;
}

GridBlocks::GridBlocks(const MappingInput& input, Mesh replica) : replica(replica), blocks(replica.size()) {
  const Graph& graph = input.work.graph;
  std::vector<std::uint32_t> pe_of(graph.vertices);
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
    pe_of[vertex] = replica.index(fold(input.placement.at(vertex), input.placement.units, replica));
  }
  const std::vector<bool> is_source = find_sources(graph);
  sources = order_along(South, replica, pe_of, [&](std::uint32_t vertex) { return is_source[vertex]; });
  destinations =
      order_along(East, replica, pe_of, [&](std::uint32_t vertex) { return graph.in_degree(vertex) > 0; });

#pragma omp parallel for schedule(dynamic) if (graph.entries() > 1'000'000)
  for (int y = 0; y < replica.height; ++y) {
    for (int owner = 0; owner < replica.width; ++owner) {
      for (const std::uint32_t vertex : destinations.members[replica.index({owner, y})]) {
        const int row = destinations.rank[vertex];
        for (std::uint64_t entry = graph.row_start[vertex]; entry < graph.row_start[vertex + 1]; ++entry) {
          const std::uint32_t source = index_of(graph.sources[entry]);
          GridBlock& block = blocks[replica.index({static_cast<int>(pe_of[source] % replica.width), y})];
          if (block.entries.empty() || block.entries.back().row != row) ++block.rows_used;
          block.entries.push_back({row, sources.rank[source]});
          if (input.work.has_coefficients())
            block.coefficients.push_back(static_cast<float>(input.work.coefficient(vertex, entry)));
        }
      }
    }
  }
}

GridTables::GridTables(const GridBlock& block, GridTiling tiling, int sources, int rows)
    : edge_starts(divide_up(sources, tiling.source_window) + 1),
      sums(tiling.row_window > 0 ? block.rows_used : rows) {
  if (sums > EdgeList::kMaxIndex + 1)
    throw FitError("a PE has sums for more than 65,536 rows, the most that an entry can name");
  if (tiling.row_window > 0) sum_starts.resize(divide_up(rows, tiling.row_window) + 1);
  for (const GridBlock::Entry entry : block.entries) ++edge_starts[entry.column / tiling.source_window + 1];
  std::partial_sum(edge_starts.begin(), edge_starts.end(), edge_starts.begin());

  std::vector<std::uint32_t> next = edge_starts;
  edges.indices.resize(2 * block.entries.size());
  edges.coefficients.resize(block.coefficients.size());
  for (std::size_t i = 0; i < block.entries.size(); ++i) {
    const auto [row, column] = block.entries[i];
    if (tiling.row_window > 0 && (i == 0 || block.entries[i - 1].row != row)) {
      row_of_sum.push_back(static_cast<std::uint16_t>(row % tiling.row_window));
      ++sum_starts[row / tiling.row_window + 1];
    }
    const std::size_t place = next[column / tiling.source_window]++;
    edges.indices[2 * place] =
        static_cast<std::uint16_t>(tiling.row_window > 0 ? row_of_sum.size() - 1 : row);
    edges.indices[2 * place + 1] = static_cast<std::uint16_t>(column % tiling.source_window);
    if (!block.coefficients.empty()) edges.coefficients[place] = block.coefficients[i];
  }
  std::partial_sum(sum_starts.begin(), sum_starts.end(), sum_starts.begin());
}

}  // namespace wsesim
