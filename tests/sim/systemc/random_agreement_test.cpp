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

TEST_CASE("random programs give the same result, timeline or error on both engines") {
  const int first = from_environment("WSESIM_FIRST_SEED", 1);
  const int seeds = from_environment("WSESIM_SEEDS", 400);
  int finished = 0;
  int deadlocked = 0;
  std::int64_t hops = 0;
  for (int seed = first; seed < first + seeds; ++seed) {
    CAPTURE(seed);
    const auto [program, numerics] = random_program(seed);
    const Outcome oracle = outcome_of(open_systemc, program, {.numerics = numerics}, true);
    for (const int threads : {1, 2 + seed / 2 % 4}) {
      CAPTURE(threads);
      const bool with_timeline = (threads == 1) == (seed % 2 == 0);
      const Outcome fast =
          outcome_of(open_fast, program, {.threads = threads, .numerics = numerics}, with_timeline);
      CHECK(difference(program, fast, oracle) == "");
    }
    finished += oracle.result ? 1 : 0;
    deadlocked += oracle.error.starts_with("deadlock") ? 1 : 0;
    hops += oracle.result ? oracle.result->wavelet_hops() : 0;
  }
  MESSAGE(seeds, " programs: ", finished, " finished, with ", hops, " hops, and ", deadlocked, " deadlocked");
  // A generator whose programs mostly failed early would compare little.
  if (seeds >= 100) CHECK(finished > seeds * 3 / 4);
}

}  // namespace
}  // namespace wsesim::testing
