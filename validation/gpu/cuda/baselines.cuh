// The baselines. Each tunes itself, checks its result against the host, and throws if that differs.
#pragma once

#include <memory>
#include <optional>

#include "validation/gpu/cuda/device.cuh"
#include "validation/gpu/workload/model_work.hpp"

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
Timed time_reduction(const ReductionWork& work);

// The errors are relative: the norm of the difference from the reference, over the reference's own.
struct TimedModel : Timed {
  std::optional<double> tf32_seconds;  // If the products of an f32 model may round their inputs to TF32.
  double output_error = 0;
  std::optional<double> gradient_error;
};

// Times models over one graph or sample, which must outlive it. They share what was tuned for it.
class ModelTimer {
 public:
  ModelTimer(const Graph& graph, const Sample& sample);
  ~ModelTimer();

  TimedModel time(const ModelWork& work, const Extent& extent);

 private:
  struct Shared;
  std::unique_ptr<Shared> shared_;
};

}  // namespace wsesim::gpu
