// What must hold for any config of any built-in kernel. WSESIM_RANDOM_CONFIGS sets how many are tried.
#include <doctest/doctest.h>

#include <cstdlib>

#include "kernels/builtin/builtin.hpp"
#include "sim/core/error.hpp"
#include "sim/fast/engine.hpp"
#include "sim/run/config/yaml.hpp"
#include "sim/run/run.hpp"
#include "tests/kernels/random_configs/random_config.hpp"

namespace wsesim::testing {
namespace {

const Registry kRegistry{builtin_kernels(), {plain_engine("fast", "", open_fast)}};

// Whether it fits. Whatever load() accepts, as `check` does, must run to a verified end.
bool check_properties(Setting config) {
  Run run(config, kRegistry);
  try {
    run.load();
  } catch (const FitError&) {
    return false;
  }
  run.simulate();
  run.require_verified();

  std::int64_t charged = 0;
  for (const Charge& charge : run.host().ledger().charges()) charged += charge.cycles;
  CHECK(charged == run.cycles());
  REQUIRE(run.report().floor);
  CHECK(run.report().floor->cycles <= run.cycles());
  for (const Bound& bound : run.report().bounds) CHECK(bound.cycles <= run.cycles());

  apply_override(config, "run.numerics=false");
  CHECK(run_config(config, kRegistry).cycles() == run.cycles());
  return true;
}

TEST_CASE(
    "random configs are refused on loading, or take cycles that add up, pass the floor and need no "
    "numerics") {
  const char* wanted = std::getenv("WSESIM_RANDOM_CONFIGS");
  const int configs = wanted != nullptr ? std::stoi(wanted) : 500;
  int fitting = 0;
  for (int seed = 1; seed <= configs; ++seed) {
    const RandomConfig random(seed);
    const std::string options = fmt::format("--set '{}'", fmt::join(random.overrides, "' --set '"));
    CAPTURE(options);
    Setting config = Setting::map();
    for (const std::string& each : random.overrides) apply_override(config, each);
    CHECK_NOTHROW(fitting += check_properties(config) ? 1 : 0);
  }
  CHECK(fitting > configs / 2);
  CHECK(fitting < configs * 9 / 10);
}

}  // namespace
}  // namespace wsesim::testing
