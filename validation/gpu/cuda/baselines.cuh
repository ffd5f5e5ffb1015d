// The baselines. Each tunes itself, checks its result against the host, and throws if that differs.
#pragma once

#include <optional>

#include "validation/gpu/cuda/device.cuh"
#include "validation/gpu/workload/workload.hpp"

namespace wsesim::gpu {

struct Timed {
  Timing timing;
  std::string variant;
};

struct Baselines {
  Timed tuned;
  std::optional<Timed> cusparse;
};

Baselines time_aggregation(const Graph& graph, const AggregationWork& work);
// The time of one step.
Baselines time_stencil(const StencilWork& work);

}  // namespace wsesim::gpu
