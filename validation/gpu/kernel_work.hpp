// From a run's kernel to the work that a GPU would do in its place.
#pragma once

#include "sim/run/config/config.hpp"
#include "validation/gpu/workload/workload.hpp"

namespace wsesim::gpu {

struct KernelWork {
  std::string hash;  // Empty if the CUDA program cannot do this work, so that no timing can match it.
  std::string precision;
  Demand demand;
  std::int64_t repetitions = 1;  // A stencil's steps.
};

// Refuses, in the name of `key`, a run that no GPU time is like. For both, the kernel has read its workload.
void require_gpu_work(const RunConfig& config, const std::string& key);
KernelWork work_of(const Kernel& kernel);

struct Export {
  std::string hash;
  std::string text;
};

// The workload file for the CUDA program. Nothing is placed, so the work need not fit the config's mesh.
Export export_workload(const RunConfig& config);

}  // namespace wsesim::gpu
