// What a stencil run says must hold for all of its steps.
#include "kernels/stencil/language/least_operations.hpp"
#include "sim/core/error.hpp"
#include "sim/run/output/statistics.hpp"
#include "tests/kernels/stencil/stencil_runs.hpp"
#include "tests/support/errors.hpp"

namespace wsesim::testing {
namespace {

std::int64_t least_operations_of(const std::string& update) {
  const Run run = run_stencil("mesh: [1, 1]", "grid: [1, 1, 20], boundary: zero, " + update);
  return stencil::least_operations(*std::any_cast<const stencil::Workload*>(run.kernel().workload()));
}

}  // namespace

TEST_CASE("stored values are those of the last step") {
  const Run run = run_stencil("mesh: [2, 2]", "grid: [2, 2], steps: 40, initial: 1, update: {u: 2*u}",
                              "output: {values: true}");
  CHECK(stored(run, "output/u") == std::vector<float>(4, 0x1p40F));
  CHECK(figure<std::int64_t>(run, "stencil.steps_verified") == 40);
  CHECK(run.host().ledger().cycles(Basis::Simulated) == run.cycles());
}

TEST_CASE("the totals of an extrapolated run are those of simulating every step") {
  const std::string kernel = "grid: [6, 6, 16], steps: 200, star: {radius: 2}";
  const Run quick = run_stencil("mesh: [6, 6]", kernel);
  const Statistics extrapolated = statistics_of(quick.host());
  const Statistics full = statistics_of(run_stencil("mesh: [6, 6]", kernel + ", extrapolate: false").host());
  const auto near = [](double value) { return doctest::Approx(value).epsilon(0.01).scale(0); };
  REQUIRE(quick.host().ledger().cycles(Basis::Extrapolated) > quick.cycles() / 2);
  CHECK(extrapolated.counts->of[Counts::Hops] == full.counts->of[Counts::Hops]);
  CHECK(extrapolated.counts->of[Counts::Flops] == full.counts->of[Counts::Flops]);
  CHECK(extrapolated.shares->vector == near(full.shares->vector));
  CHECK(extrapolated.energy->total() == near(full.energy->total()));
  CHECK(quick.report().verification->covers.ends_with("of 200 steps"));
}

TEST_CASE("an unstable scheme whose values overflow is not verified") {
  const Run run =
      run_stencil("mesh: [4, 4]", "grid: [8, 8], steps: 60, extrapolate: false, star: {weights: [-39, 10]}");
  CHECK(run.report().verification->unchecked == 36);
  CHECK_FALSE(run.report().verification->verified());
  CHECK(figure<std::int64_t>(run, "stencil.steps_verified") == 0);
}

TEST_CASE("a long stable run is verified though its bound has outgrown f32") {
  const Run run = run_stencil("mesh: [4, 4]",
                              "grid: [8, 8], steps: 300, extrapolate: false, update: {prev: u, u: "
                              "'2*u - prev + 0.2*(u[1,0] + u[-1,0] + u[0,1] + u[0,-1] - 4*u)'}");
  CHECK(figure<std::int64_t>(run, "stencil.steps_verified") == 300);
}

TEST_CASE("a chaotic run is verified only in its last step, and says so") {
  const Run run =
      run_stencil("mesh: [1, 1]",
                  "grid: [1, 1], steps: 90, extrapolate: false, initial: 0.3, update: {u: 3.9*u*(1 - u)}");
  CHECK(figure<std::int64_t>(run, "stencil.steps_verified") == 1);
  CHECK(run.report().verification->covers == "step 90 of 90");
}

TEST_CASE("a stencil that does no work is refused") {
  check_error<InputError>([] { run_stencil("mesh: [4, 4]", "grid: [8, 8], star: {radius: 4}"); },
                          {"no cell of 'u'"});
  check_error<InputError>([] { run_stencil("mesh: [4, 4]", "grid: [8, 8], update: {u: u}"); }, {"no work"});
}

TEST_CASE("numbers that f16 cannot hold are refused by name") {
  const auto run = [](const std::string& keys) {
    run_stencil("mesh: [2, 2]", "grid: [4, 4], dtype: f16, " + keys);
  };
  check_error<InputError>([&] { run("star: {weights: 1e-9}"); }, {"1e-09", "too small", "f16"});
  check_error<InputError>([&] { run("star: {}, initial: 1e5"); }, {"kernel.initial: u", "too large"});
}

TEST_CASE("the floor counts only the operations that no schedule can avoid") {
  CHECK(least_operations_of("update: {u: '3*u[0,0,-1] + 3*u + 3*u[0,0,1]'}") == 18 * 2);
  CHECK(least_operations_of("update: {u: 'u + u + u + u[0,0,1] + 0*u[0,0,2]'}") == 18 * 1);
  CHECK(least_operations_of("update: {u: 'u[0,0,1] + u - u[0,0,1]'}") == 0);
  CHECK(least_operations_of("let: {pair: 'u + u[0,0,1]'}, update: {u: 'pair + pair[0,0,2]'}") == 17 * 2);
}

}  // namespace wsesim::testing
