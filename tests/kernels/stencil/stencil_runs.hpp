// Runs a stencil config on the fast engine, and picks things out of its report.
#pragma once

#include <doctest/doctest.h>

#include <algorithm>
#include <string>

#include "kernels/stencil/stencil.hpp"
#include "sim/fast/engine.hpp"
#include "sim/run/config/yaml.hpp"
#include "sim/run/run.hpp"

namespace wsesim::testing {

inline const Registry& stencil_registry() {
  static const Registry registry{{stencil_kernel()}, {plain_engine("fast", "", open_fast)}};
  return registry;
}

// `machine` and `kernel` are the insides of YAML flow maps.
inline Setting stencil_config(const std::string& machine, const std::string& kernel,
                              const std::string& rest = "") {
  return parse_yaml("machine: {" + machine + "}\nkernel: {type: stencil, " + kernel + "}\n" + rest,
                    "test.yaml");
}

inline Run run_stencil(const std::string& machine, const std::string& kernel, const std::string& rest = "") {
  return run_config(stencil_config(machine, kernel, rest), stencil_registry());
}

template <class T>
T figure(const Run& run, const std::string& key) {
  const auto found = std::ranges::find(run.report().figures, key, &Figure::key);
  REQUIRE_MESSAGE(found != run.report().figures.end(), key);
  return std::get<T>(found->value);
}

inline const std::vector<float>& stored(const Run& run, const std::string& path) {
  const auto found = std::ranges::find(run.report().datasets, "/values/" + path, &Dataset::path);
  REQUIRE_MESSAGE(found != run.report().datasets.end(), path);
  return std::get<std::vector<float>>(found->values);
}

}  // namespace wsesim::testing
