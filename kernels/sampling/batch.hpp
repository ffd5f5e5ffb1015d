// What a forward pass works on: seeds, whose outputs are wanted, and the nodes that those depend on. A node
// is a use of a vertex. In a tree one vertex can be many nodes, and a node can be padding.
#pragma once

#include <limits>

#include "kernels/graph/graph.hpp"

namespace wsesim {

struct Batch {
  static constexpr std::uint32_t kPadding = std::numeric_limits<std::uint32_t>::max();

  struct Edge {
    std::uint32_t source = 0;  // A node.
    float weight = 1;
  };

  std::vector<std::uint32_t> vertex;  // Of each node, or kPadding. Nodes nearer to the seeds come first.
  std::vector<std::uint32_t> within;  // How many nodes are at most 0, 1, ... hops from a seed.
  // The neighbours of each node that is not on the last hop. They are the same in every layer.
  std::vector<std::uint64_t> edge_start{0};
  std::vector<Edge> edges;
  bool is_forest = false;

  int hops() const { return static_cast<int>(within.size()) - 1; }
  std::uint32_t seeds() const { return within.front(); }
  std::span<const Edge> edges_of(std::uint32_t node) const {
    return std::span(edges).subspan(edge_start[node], edge_start[node + 1] - edge_start[node]);
  }
};

// Every vertex is a seed, with all of its neighbours.
Batch whole_graph(const Graph& graph, int hops);

// The seeds from `first` up to `end`, and what they depend on. Their outputs are the same as in `batch`.
Batch part_of(const Batch& batch, std::uint32_t first, std::uint32_t end);

}  // namespace wsesim
