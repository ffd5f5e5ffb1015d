// An estimate of a GPU's time for work that was not measured: launch cost, cache and bandwidth.
#pragma once

#include <span>

#include "sim/core/parameters.hpp"
#include "validation/gpu/workload/workload.hpp"

namespace wsesim::gpu {

// The defaults are only where a fit starts. model_constants() says what each means.
struct Model {
  double copy_bytes_per_second = 0;
  double cache_bytes = 0;

  double gather_launch_seconds = 2e-6;
  double gather_cache_speed = 2;
  double gather_memory_speed = 0.9;
  double gather_cache_share = 0.5;
  double entry_overhead_bytes = 16;

  double stencil_launch_seconds = 2e-6;
  double stencil_cache_speed = 2;
  double stencil_memory_speed = 0.9;
  double stencil_cache_share = 0.5;
  double stencil_load_speed = 10;

  double reduction_launch_seconds = 3e-6;
  double reduction_speed = 0.9;
  double round_trip_seconds = 6e-6;

  double dense_launch_seconds = 3e-6;
  double dense_memory_speed = 0.9;
  double dense_f32_speed = 12;
  double dense_f16_speed = 150;
  double layer_gather_factor = 1;
  double map_launch_seconds = 2e-6;
  double map_speed = 0.9;
  double score_bytes = 32;

  void declare(Parameters& p);
  double seconds(const Demand& demand) const;
};

struct Constant {
  std::string_view key;
  DemandKind fitted_to;  // Forward stands for training too.
  double Model::* value;
  Range<double> range;
  std::string_view description;
};

// Those that are fitted. A kind's times depend only on its own constants and on those before them.
std::span<const Constant> model_constants();

}  // namespace wsesim::gpu
