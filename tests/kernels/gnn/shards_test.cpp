#include "sim/core/error.hpp"
#include "tests/kernels/gnn/gnn_runs.hpp"
#include "tests/support/errors.hpp"

namespace wsesim::testing {

TEST_CASE("shards does not fit if the bottom row cannot hold y") {
  const std::string kernel = kSmallGraph + ", features: 8, mapping: shards, window: 64";
  const std::int64_t bottom = run_gnn("mesh: [1, 4]", kernel).program().image({0, 3}).sram_bytes;
  check_error<FitError>(
      [&] { run_gnn(fmt::format("mesh: [1, 4], pe: {{sram_bytes: {}}}", bottom - 1), kernel); },
      {"PE (0, 3)", "y 9,600", "kernel.mapping: grid"});
}

TEST_CASE("shards claims the measured schedule only within the range that was measured") {
  const auto schedule = [](const char* mesh, int vertices, const char* keys) {
    const std::string kernel = fmt::format(
        "graph: {{generate: {{vertices: {}, entries: 600}}}}, mapping: shards, {}", vertices, keys);
    return run_gnn(fmt::format("mesh: {}", mesh), kernel).report().schedule;
  };
  CHECK(schedule("[4, 16]", 256, "features: 8") == "cora_window");
  CHECK(schedule("[2, 4]", 100, "features: 4, aggregate: gcn") == "cora_window");
  CHECK(schedule("[4, 17]", 256, "features: 8").empty());
  CHECK(schedule("[5, 16]", 256, "features: 10").empty());
  CHECK(schedule("[4, 16]", 257, "features: 8").empty());
  for (const char* keys :
       {"features: 12", "features: 4", "features: 8, window: 128", "features: 8, aggregate: max",
        "features: 8, dtype: f16", "features: 8, accumulate: f16", "features: 8, edge_loop: tuned"}) {
    CAPTURE(keys);
    CHECK(schedule("[4, 16]", 256, keys).empty());
  }
}

}  // namespace wsesim::testing
