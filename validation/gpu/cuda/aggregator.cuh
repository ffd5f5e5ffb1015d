// Cuts a graph's rows into pieces for aggregate_kernel.cuh, and searches for its fastest variant. Like a
// placement on the wafer, neither is timed.
#pragma once

#include <map>

#include "kernels/graph/graph.hpp"
#include "validation/gpu/cuda/aggregate_kernel.cuh"
#include "validation/gpu/cuda/device.cuh"

namespace wsesim::gpu {

struct AggregateVariant {
  int lanes_log2 = 5;
  int depth = 32;  // The most entries that one group reads.
  int in_flight = 4;
  int by_length = 1;  // Sorting keeps a warp's rows alike, and the graph's own order may keep x in the cache.

  std::string name() const {
    return "lanes=" + std::to_string(1 << lanes_log2) + " depth=" + std::to_string(depth) +
           " in_flight=" + std::to_string(in_flight) + (by_length != 0 ? " sorted" : "");
  }
};

// The graph must outlive it. It may be a matrix that is not square: `vertices` counts its rows.
struct DeviceGraph {
  explicit DeviceGraph(const Graph& of);

  const Graph& graph;
  DeviceArray<VertexId> sources;
  std::vector<int> longest_first;
  // The fastest that was found, by the bytes of a value and the packets of a row.
  std::map<std::pair<std::size_t, int>, AggregateVariant> variants;
};

struct Tuned {
  Launch launch;
  std::string variant;
};

// `arguments` says what to compute. Those of its members that say how are set here.
template <class T>
Tuned tuned_aggregation(DeviceGraph& matrix, const AggregateArguments<T>& arguments);

}  // namespace wsesim::gpu
