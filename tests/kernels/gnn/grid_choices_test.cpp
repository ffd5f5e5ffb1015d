// A plot over meshes or memories must show the machine, and not the luck of `auto`.
#include <doctest/doctest.h>

#include "kernels/gnn/mappings/grid/scaling.hpp"
#include "kernels/graph/generate.hpp"
#include "kernels/placement/graph_report.hpp"
#include "sim/core/error.hpp"
#include "tests/kernels/gnn/gnn_runs.hpp"
#include "tests/support/errors.hpp"

namespace wsesim::testing {
namespace {

void check_no_spike(const std::vector<std::string>& growing_machines, const std::string& kernel,
                    const char* strategy) {
  std::int64_t fewest = std::numeric_limits<int>::max();
  for (const std::string& machine : growing_machines) {
    CAPTURE(machine);
    CAPTURE(strategy);
    const std::int64_t cycles =
        run_gnn(machine, kernel,
                fmt::format("placement: {{strategy: {}}}, run: {{numerics: false}}", strategy))
            .result()
            .cycles;
    CHECK(cycles <= fewest * 105 / 100);
    fewest = std::min(fewest, cycles);
  }
}

}  // namespace

TEST_CASE("no square mesh is over 5% slower than a smaller one") {
  std::vector<std::string> machines;
  for (int side = 16; side <= 24; ++side) machines.push_back(fmt::format("mesh: [{0}, {0}]", side));
  for (const char* strategy : {"balanced", "random"})
    check_no_spike(machines,
                   "graph: {generate: {model: uniform, vertices: 2000, entries: 9000}}, features: 64",
                   strategy);
}

TEST_CASE("more SRAM is never over 5% slower") {
  std::vector<std::string> machines;
  for (int bytes = 16'000; bytes <= 40'000; bytes += 2000)
    machines.push_back(fmt::format("mesh: [8, 8], pe: {{reserved_bytes: 0, sram_bytes: {}}}", bytes));
  check_no_spike(
      machines,
      "graph: {generate: {model: sbm, shuffle: false, vertices: 2400, entries: 9000}}, features: 32",
      "balanced");
}

TEST_CASE("an even placement stays even on a replica that does not divide the mesh") {
  const Graph graph = generate_graph({.model = GraphModel::Uniform, .vertices = 5000, .entries = 40'000});
  const PlacementCost in_blocks{.column = PlacementCost::End::Source};
  const Placement scaled =
      scaled_onto({6, 9}, graph, place(graph, {19, 19}, {.strategy = "balanced"}, in_blocks, 1));
  CHECK(std::ranges::max(entries_by_unit(graph, scaled, in_blocks)) < 40'000 / 54 * 103 / 100);
  CHECK(scaled_onto({6, 9}, graph, {{19, 19}, spread_over({19, 19}, scaled, scaled.pe)}).pe == scaled.pe);
}

TEST_CASE("the stored config reproduces a run whose placement was made again for its replica") {
  for (const char* strategy : {"metis", "rcm", "anneal, effort: 0.05"}) {
    CAPTURE(strategy);
    const Run run = run_gnn("mesh: [11, 13]", kSmallGraph + ", features: 24",
                            fmt::format("placement: {{strategy: {}}}", strategy));
    CHECK(run_gnn(run.resolved_config()).result().pes == run.result().pes);
  }
}

TEST_CASE("the columns take their colours from those that have switches") {
  const std::string kernel = kSmallGraph + ", features: 4, replicas: 1, tiers: 1";
  const auto run = [&](const char* colors) {
    return run_gnn(fmt::format("mesh: [5, 6], fabric: {{switch_colors: {}}}", colors), kernel);
  };
  for (const char* colors : {"[0, 1]", "[2, 23]", "[5, 11, 17]"})
    CHECK(run(colors).result().cycles == run("[]").result().cycles);
  check_error<FitError>([&] { run("[7]"); }, {"2 colours with switches", "machine.fabric.switch_colors"});
}

}  // namespace wsesim::testing
