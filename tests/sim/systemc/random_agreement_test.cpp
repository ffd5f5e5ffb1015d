// WSESIM_FIRST_SEED and WSESIM_SEEDS choose other programs than the usual few hundred.
#include <cstdlib>

#include "tests/sim/systemc/random_program.hpp"
#include "tests/support/agreement.hpp"

namespace wsesim::testing {
namespace {

int from_environment(const char* name, int usual) {
  const char* text = std::getenv(name);
  return text == nullptr ? usual : std::stoi(text);
}

void compare_engines(RandomProgram (*draw)(std::uint64_t)) {
  const int first = from_environment("WSESIM_FIRST_SEED", 1);
  const int seeds = from_environment("WSESIM_SEEDS", 300);
  int finished = 0;
  int deadlocked = 0;
  std::int64_t hops = 0;
  for (int seed = first; seed < first + seeds; ++seed) {
    CAPTURE(seed);
    const auto [program, numerics, host] = draw(seed);
    const Outcome oracle = outcome_of(open_systemc, program, {.numerics = numerics}, true, host);
    for (const int threads : {1, 2 + seed / 2 % 4}) {
      CAPTURE(threads);
      const bool with_timeline = (threads == 1) == (seed % 2 == 0);
      // A whole wafer has epochs of up to 16 cycles, where meshes of this size would choose 4.
      const int epoch_cycles = std::array{0, 16, 7, 16, 11}[(seed + threads) % 5];
      const EngineOptions options{.threads = threads, .numerics = numerics, .epoch_cycles = epoch_cycles};
      CHECK(difference(program, outcome_of(open_fast, program, options, with_timeline, host), oracle) == "");
    }
    finished += oracle.result ? 1 : 0;
    deadlocked += oracle.error.starts_with("deadlock") ? 1 : 0;
    hops += oracle.result ? oracle.result->wavelet_hops() : 0;
  }
  MESSAGE(seeds, " programs: ", finished, " finished, with ", hops, " hops, and ", deadlocked, " deadlocked");
  // A generator whose programs mostly failed early would compare little.
  if (seeds >= 100) CHECK(finished > seeds * 3 / 4);
}

TEST_CASE("random programs give the same result, timeline or error on both engines") {
  compare_engines(random_program);
}

TEST_CASE("random programs that use every feature give the same on both engines") {
  compare_engines(random_unruly_program);
}

}  // namespace
}  // namespace wsesim::testing
