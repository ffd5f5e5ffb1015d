#pragma once

#include <algorithm>

#include "kernels/gnn/gnn.hpp"
#include "kernels/stencil/stencil.hpp"
#include "sim/fast/engine.hpp"
#include "sim/run/config/yaml.hpp"
#include "sim/run/run.hpp"
#include "validation/gpu/comparison.hpp"
#include "validation/gpu/kernel_work.hpp"

namespace wsesim::testing {

inline const std::string kAggregation =
    "type: gnn, features: 8, graph: {generate: {model: rmat, vertices: 100, entries: 500}, symmetrize: true}";
inline const std::string kModel = kAggregation + ", layers: [{type: sage, out: 4}, {type: sage, out: 3}]";
inline const std::string kStencil = "type: stencil, grid: [4, 4, 10], steps: 3, star: {radius: 1}";

inline Registry gpu_registry() {
  return {{gnn_kernel(), stencil_kernel()}, {plain_engine("fast", "", open_fast)}, {gpu::make_comparison}};
}

inline Setting gpu_config(const std::string& kernel, const std::string& rest = "") {
  return parse_yaml(fmt::format("{{machine: {{mesh: [4, 4]}}, kernel: {{{}}}, {}}}", kernel, rest), "test");
}

inline gpu::Export exported(const Setting& config) {
  return gpu::export_workload(read_config(config, gpu_registry()));
}
inline gpu::Export exported(const std::string& kernel) { return exported(gpu_config(kernel)); }

}  // namespace wsesim::testing
