#include "kernels/gnn/mappings/grid/census.hpp"

#include <cmath>
#include <numeric>

#include "kernels/gnn/mappings/grid/scaling.hpp"

namespace wsesim {

Census::Census(const MappingInput& input)
    : mesh_(input.placement.units),
      reach_(input.work.graph.vertices),
      entries_(mesh_.size()),
      owned_(mesh_.size()),
      columns_(mesh_.width),
      rows_(mesh_.height) {
  const Graph& graph = input.work.graph;
  std::vector<std::uint16_t> column_of(graph.vertices);
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex)
    column_of[vertex] = input.placement.at(vertex).x;
  std::vector<std::int64_t> rows_used(mesh_.size());
  std::vector<std::uint32_t> last_row(mesh_.width, graph.vertices);  // That had an entry in each column.
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
    const int y = input.placement.at(vertex).y;
    for (const VertexId source : graph.sources_of(vertex)) {
      const int x = column_of[index_of(source)];
      ++entries_[mesh_.index({x, y})];
      if (std::exchange(last_row[x], vertex) != vertex) ++rows_used[mesh_.index({x, y})];
      reach_[index_of(source)].as_source.reach(y);
      reach_[vertex].as_destination.reach(x);
    }
  }
  most_rows_used_ = std::ranges::max(rows_used);
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
    const Coord at = input.placement.at(vertex);
    auto& [as_source, as_destination] = reach_[vertex];
    ++owned_[mesh_.index(at)];
    if (!as_source.empty()) as_source.reach(at.y);
    if (!as_destination.empty()) as_destination.reach(at.x);
    count(columns_[at.x], as_source, mesh_.height);
    count(rows_[at.y], as_destination, mesh_.width);
  }
}

void Census::count(Within& line, Extent span, int length) {
  if (span.empty()) return;
  for (int depth = shared_depth(span.low, span.high, length); depth >= 0; --depth)
    ++line[(1 << depth) + segment_of(span.low, length, depth)];
}

TierPeaks Census::peaks(const std::vector<Within>& lines, int folded_lines) {
  std::vector<Within> folded(folded_lines);
  for (int line = 0; line < std::ssize(lines); ++line) {
    Overlap(line, static_cast<int>(lines.size()), folded_lines).for_each([&](int onto, double share) {
      for (std::size_t segment = 0; segment < lines[line].size(); ++segment)
        folded[onto][segment] += share * lines[line][segment];
    });
  }
  TierPeaks peaks{};
  for (const Within& line : folded) {
    for (int depth = 0; depth <= kMaxDepth; ++depth) {
      for (int segment = 1 << depth; segment < 2 << depth; ++segment) {
        for (int next = depth + 1; next <= kMaxDepth + 1; ++next) {
          double carried = line[segment];
          if (next <= kMaxDepth)
            carried -= std::accumulate(line.begin() + (segment << (next - depth)),
                                       line.begin() + ((segment + 1) << (next - depth)), 0.0);
          peaks[depth][next] = std::max(peaks[depth][next], static_cast<int>(std::lround(carried)));
        }
      }
    }
  }
  return peaks;
}

std::int64_t Census::most(const std::vector<std::int64_t>& counts, Mesh replica) const {
  std::vector<double> folded(replica.size());
  std::vector<Overlap> columns;
  for (int x = 0; x < mesh_.width; ++x) columns.emplace_back(x, mesh_.width, replica.width);
  for (int y = 0; y < mesh_.height; ++y) {
    Overlap(y, mesh_.height, replica.height).for_each([&](int row, double row_share) {
      for (int x = 0; x < mesh_.width; ++x) {
        const double count = row_share * static_cast<double>(counts[mesh_.index({x, y})]);
        columns[x].for_each(
            [&](int column, double share) { folded[replica.index({column, row})] += share * count; });
      }
    });
  }
  return std::llround(std::ranges::max(folded));
}

}  // namespace wsesim
