#include "tests/kernels/gnn/gnn_runs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/placement_figures.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {

TEST_CASE("under owner, a vector and its header cross each link of its tree once") {
  const Run run =
      run_gnn("mesh: [7, 6]", kSmallGraph + ", features: 5, mapping: owner", "placement: {strategy: cyclic}");
  const Graph& graph = aggregation_of(run).graph;
  const Placement placement = place(graph, {7, 6}, {.strategy = "cyclic"}, {}, 1);
  CHECK(run.result().wavelet_hops() == multicast_hops(graph, placement) * (5 + 1));
}

TEST_CASE("split hubs verify for every aggregator and type, with the same cycles without numerics") {
  for (const char* aggregate : {"sum", "mean", "max", "gcn"}) {
    for (const auto& [machine, types] : {std::pair{"preset: wse2, mesh: [5, 4]", "dtype: f16"},
                                         {"mesh: [1, 6]", "accumulate: f16"},
                                         {"mesh: [4, 3], fabric: {buffer_wavelets: 2}", "dtype: f32"}}) {
      const std::string kernel =
          fmt::format("{}, features: 41, mapping: owner, hubs: {{degree: 5, helpers: 7}}, aggregate: {}, {}",
                      kSmallGraph, aggregate, types);
      CAPTURE(kernel);
      const Run run = run_gnn(machine, kernel);
      CHECK(run.report().verification->passed());
      CHECK(run.result().wavelet_hops() == figure(run, "expected_wavelet_hops"));
      CHECK(run.result().cycles == run_gnn(machine, kernel, "run: {numerics: false}").result().cycles);
    }
  }
}

TEST_CASE("helpers take a star's entries off its centre") {
  const ScratchFolder folder;
  std::string star = "# Directed graph\n";
  for (int leaf = 1; leaf <= 640; ++leaf) star += fmt::format("{} 0\n", leaf);
  const std::string kernel =
      fmt::format("graph: {{file: '{}'}}, features: 16, mapping: owner", folder.write("star.txt", star));
  const Run whole = run_gnn("mesh: [8, 8]", kernel);
  const Run split = run_gnn("mesh: [8, 8]", kernel + ", hubs: {degree: 100, helpers: 8}");
  CHECK(figure(whole, "placement.most_entries") == 640);
  CHECK(figure(split, "placement.most_entries") <= 640 / 8 + 8);
  CHECK(split.result().cycles < whole.result().cycles / 3);
}

}  // namespace wsesim::testing
