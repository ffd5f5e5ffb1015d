#include "kernels/gnn/mappings/grid/census.hpp"

#include <numeric>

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
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
    const int y = input.placement.at(vertex).y;
    for (const VertexId source : graph.sources_of(vertex)) {
      const int x = column_of[index_of(source)];
      ++entries_[mesh_.index({x, y})];
      reach_[index_of(source)].as_source.reach(y);
      reach_[vertex].as_destination.reach(x);
    }
  }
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
  for (std::size_t line = 0; line < lines.size(); ++line) {
    Within& sum = folded[line * folded_lines / lines.size()];
    std::ranges::transform(sum, lines[line], sum.begin(), std::plus{});
  }
  TierPeaks peaks{};
  for (const Within& line : folded) {
    for (int depth = 0; depth <= kMaxDepth; ++depth) {
      for (int segment = 1 << depth; segment < 2 << depth; ++segment) {
        for (int next = depth + 1; next <= kMaxDepth + 1; ++next) {
          int carried = line[segment];
          if (next <= kMaxDepth)
            carried -= std::accumulate(line.begin() + (segment << (next - depth)),
                                       line.begin() + ((segment + 1) << (next - depth)), 0);
          peaks[depth][next] = std::max(peaks[depth][next], carried);
        }
      }
    }
  }
  return peaks;
}

std::int64_t Census::most(const std::vector<std::int64_t>& counts, Mesh replica) const {
  std::vector<std::int64_t> folded(replica.size());
  for (int y = 0; y < mesh_.height; ++y) {
    for (Coord at{0, y}; at.x < mesh_.width; ++at.x)
      folded[replica.index(fold(at, mesh_, replica))] += counts[mesh_.index(at)];
  }
  return std::ranges::max(folded);
}

}  // namespace wsesim
