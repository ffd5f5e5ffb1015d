#include "kernels/sampling/batch.hpp"

#include <numeric>
#include <unordered_map>

namespace wsesim {

Batch whole_graph(const Graph& graph, int hops) {
  Batch batch{.vertex = std::vector<std::uint32_t>(graph.vertices),
              .within = std::vector<std::uint32_t>(hops + 1, graph.vertices),
              .edge_start = graph.row_start};
  std::iota(batch.vertex.begin(), batch.vertex.end(), 0U);
  batch.edges.reserve(graph.entries());
  for (std::uint64_t entry = 0; entry < graph.entries(); ++entry)
    batch.edges.push_back({index_of(graph.sources[entry]), graph.weight(entry)});
  return batch;
}

// A node is no nearer to these seeds than to all of them, so `batch` has the edges of each that needs any.
Batch part_of(const Batch& batch, std::uint32_t first, std::uint32_t end) {
  Batch part{.is_forest = batch.is_forest};
  std::vector<std::uint32_t> in_batch;
  std::unordered_map<std::uint32_t, std::uint32_t> in_part;
  const auto take = [&](std::uint32_t node) {
    const auto [found, is_new] = in_part.try_emplace(node, in_batch.size());
    if (is_new) {
      in_batch.push_back(node);
      part.vertex.push_back(batch.vertex[node]);
    }
    return found->second;
  };
  for (std::uint32_t seed = first; seed < end; ++seed) take(seed);
  part.within.push_back(end - first);
  for (std::uint32_t node = 0; part.hops() < batch.hops(); part.within.push_back(in_batch.size())) {
    for (; node < part.within.back(); ++node) {
      for (const Batch::Edge edge : batch.edges_of(in_batch[node]))
        part.edges.push_back({take(edge.source), edge.weight});
      part.edge_start.push_back(part.edges.size());
    }
  }
  return part;
}

}  // namespace wsesim
