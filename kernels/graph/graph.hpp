// A graph as the sparse matrix A of y = A x. This header, csr.* and generate.* need only the standard
// library, so that a GPU baseline can rebuild the very same graphs.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "sim/core/hash.hpp"

namespace wsesim {

enum class VertexId : std::uint32_t {};
constexpr std::uint32_t index_of(VertexId vertex) { return static_cast<std::uint32_t>(vertex); }

constexpr std::uint32_t kMaxVertices = 250'000'000;
constexpr std::int64_t kMaxEntries = 4'000'000'000;

// Compressed rows, by destination: row i lists the vertices that i aggregates from.
struct Graph {
  std::uint32_t vertices = 0;
  std::vector<std::uint64_t> row_start{0};  // vertices + 1 offsets into `sources` and `weights`.
  std::vector<VertexId> sources;            // Ascending within a row. A repeated edge appears each time.
  std::vector<float> weights;               // Empty if unweighted.
  std::vector<std::uint64_t> original_ids;  // Each vertex's id in its file, ascending. Empty if unchanged.

  std::uint64_t entries() const { return sources.size(); }
  std::uint64_t in_degree(std::uint32_t row) const { return row_start[row + 1] - row_start[row]; }
  std::span<const VertexId> sources_of(std::uint32_t row) const {
    return {sources.data() + row_start[row], in_degree(row)};
  }
  float weight(std::uint64_t entry) const { return weights.empty() ? 1.0F : weights[entry]; }
  std::uint64_t original_id(std::uint32_t vertex) const {
    return original_ids.empty() ? vertex : original_ids[vertex];
  }
};

// A fingerprint of the matrix: its size, entries and weights. It is the same on every platform.
inline std::uint64_t content_hash(const Graph& graph) {
  Hash hash;
  hash.add(graph.vertices);
  for (const std::uint64_t start : graph.row_start) hash.add(start);
  for (const VertexId source : graph.sources) hash.add(index_of(source));
  for (const float weight : graph.weights) hash.add(std::bit_cast<std::uint32_t>(weight));
  return hash.value();
}

}  // namespace wsesim
