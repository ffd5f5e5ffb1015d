// The mappings have many paths that depend on what fits. Random configs reach their combinations.
#include <doctest/doctest.h>

#include "sim/core/error.hpp"
#include "tests/kernels/gnn/gnn_runs.hpp"

namespace wsesim::testing {

TEST_CASE("random graphs, meshes, memories and choices verify or are refused as too large") {
  constexpr int kSeeds = 400;
  int verified = 0;
  for (int seed = 1; seed <= kSeeds; ++seed) {
    Random random(seed);
    const auto number = [&](int least, int most) {
      return least + static_cast<int>(random.below(most - least + 1));
    };
    const auto one_of = [&](std::vector<std::string> words) { return words[random.below(words.size())]; };

    const int vertices = number(20, 400);
    std::string machine = "preset: " + one_of({"wse2", "wse3"});
    machine += fmt::format(", mesh: [{}", number(1, 9));
    machine += fmt::format(", {}]", number(1, 9));
    machine += fmt::format(", pe: {{reserved_bytes: 0, sram_bytes: {}}}", 1000 << number(0, 4));
    std::string kernel =
        "graph: {generate: {model: " + one_of({"rmat", "uniform", "sbm, inside: 0.97, shuffle: false"});
    kernel +=
        fmt::format(", seed: {}, vertices: {}, entries: {}}}}}", seed, vertices, number(1, 2 * vertices));
    kernel += fmt::format(", features: {}", number(1, 24));
    kernel += ", aggregate: " + one_of({"sum", "mean", "max", "gcn"});
    kernel += ", dtype: " + one_of({"f32", "f32", "f16", "f16, accumulate: f16"});
    kernel += ", mapping: " + one_of({"grid", "grid, replicas: 1", "grid, replicas: 1, feature_tile: 5",
                                      "grid, replicas: 1, rounds: 3", "grid, rounds: 7", "shards, window: 37",
                                      "owner", "owner, hubs: {degree: 4, helpers: 3}"});
    const std::string placement =
        "placement: {strategy: " + one_of({"contiguous", "cyclic", "random", "balanced", "rcm", "metis"}) +
        "}";
    CAPTURE(machine);
    CAPTURE(kernel);
    CAPTURE(placement);
    try {
      const Run run = run_gnn(machine, kernel, placement);
      CHECK(run.result().wavelet_hops() == figure(run, "expected_wavelet_hops"));
      ++verified;
    } catch (const Error& error) {
      CHECK_MESSAGE(error.code() == ExitCode::DoesNotFit, std::string(error.what()));
    }
  }
  CHECK(verified > kSeeds / 2);
}

}  // namespace wsesim::testing
