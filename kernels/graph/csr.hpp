// Building a Graph from loose entries, and the steps that preprocess one. All take time linear in its size.
#pragma once

#include "kernels/graph/graph.hpp"

namespace wsesim {

// Entry k is (rows[k], columns[k]), with weights[k] unless `weights` is empty.
Graph graph_from_entries(std::uint32_t vertices, std::span<const std::uint32_t> rows,
                         std::span<const std::uint32_t> columns, std::span<const double> weights = {});

Graph transposed(const Graph& graph);
// Each entry once. The weights of repeats are added, which leaves a weighted A x as it was.
Graph deduplicated(const Graph& graph);
// The union of both directions, each entry once. A reverse that was missing takes its mirror's weight.
Graph symmetrized(const Graph& graph);
// Every entry and its reverse, with nothing merged: twice as many entries.
Graph mirrored(const Graph& graph);
Graph without_self_loops(const Graph& graph);
// Exactly one loop a vertex. A new loop weighs 1.
Graph with_self_loops(const Graph& graph);

std::vector<std::uint64_t> out_degrees(const Graph& graph);
bool has_entry(const Graph& graph, std::uint32_t row, std::uint32_t column);

}  // namespace wsesim
