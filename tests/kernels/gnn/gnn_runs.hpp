#pragma once

#include "kernels/gnn/gnn.hpp"
#include "kernels/gnn/mappings/mapping.hpp"
#include "kernels/gnn/workload.hpp"
#include "sim/core/random.hpp"
#include "sim/fast/engine.hpp"
#include "sim/run/config/yaml.hpp"
#include "sim/run/run.hpp"

namespace wsesim::testing {

inline const std::string kSmallGraph = "graph: {generate: {model: rmat, vertices: 300, entries: 1500}}";

inline const Aggregation& aggregation_of(const Run& run) {
  return std::any_cast<const GnnWorkload*>(run.kernel().workload())->aggregation;
}

// Runs and verifies.
inline Run run_gnn(const Setting& config) {
  return run_config(config, {{gnn_kernel()}, {plain_engine("fast", "", open_fast)}});
}

// Each argument is the inside of a YAML map.
inline Run run_gnn(const std::string& machine, const std::string& kernel, const std::string& rest = "") {
  const std::string yaml =
      fmt::format("{{machine: {{{}}}, kernel: {{type: gnn, {}}}, {}}}", machine, kernel, rest);
  return run_gnn(parse_yaml(yaml, "test"));
}

inline std::int64_t figure(const Run& run, std::string_view key) {
  return std::get<std::int64_t>(std::ranges::find(run.report().figures, key, &Figure::key)->value);
}

template <class T>
const std::vector<T>& dataset(const Run& run, std::string_view path) {
  return std::get<std::vector<T>>(std::ranges::find(run.report().datasets, path, &Dataset::path)->values);
}

}  // namespace wsesim::testing
