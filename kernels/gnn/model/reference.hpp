// The host's own aggregation in f64, and the bound that each simulated output is held to (docs/gnn.md).
#pragma once

#include "kernels/gnn/model/aggregation.hpp"
#include "sim/run/report.hpp"

namespace wsesim {

// x as [vertex, feature].
std::vector<float> all_of_x(const Aggregation& work);

Verification verify(const Aggregation& work, std::span<const float> x, std::span<const float> y);

}  // namespace wsesim
