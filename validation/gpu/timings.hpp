// Tables of measured GPU times, as the CUDA program prints them. Only `hash` and `seconds` are required, so
// that people can also enter times from their own code.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "validation/gpu/workload/workload.hpp"

namespace wsesim::gpu {

struct Measurement {
  std::string hash;
  std::string name;
  std::string card;
  std::string method;
  double seconds = 0;  // Of one aggregation, one pass of a model, or one step of a stencil.
  std::optional<double> spread;
  std::optional<double> alone_seconds;
  std::optional<double> tf32_seconds;
  std::optional<Demand> demand;  // A fit needs it.
};

std::vector<Measurement> load_timings(const std::string& path);
std::vector<Measurement> parse_timings(std::string_view text, const std::string& name);

}  // namespace wsesim::gpu
