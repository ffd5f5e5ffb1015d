#include "kernels/stencil/reference/reference.hpp"

#include "tests/kernels/stencil/stencil_runs.hpp"

namespace wsesim::testing {
namespace {

// Compares the stored fields of a run with the reference, after adding `damage` to u[4, 5, 6].
Verification compare_damaged(const Run& run, float damage) {
  const auto& work = *std::any_cast<const stencil::Workload*>(run.kernel().workload());
  const auto index_of = [&](stencil::Triple cell) {
    return (cell[0] * work.grid[1] + cell[1]) * work.grid[2] + cell[2];
  };
  const auto reader = [&](const std::vector<float>& field) {
    return [&](int, stencil::Triple first, std::span<float> values) {
      std::copy_n(field.begin() + index_of(first), values.size(), values.begin());
    };
  };
  std::vector<float> output = stored(run, "output/u");
  output[index_of({4, 5, 6})] += damage;
  return compare_with_reference(
      work, {0, 1, 2}, stencil::InitialValues(work, 1),
      {0, static_cast<int>(work.steps), {reader(stored(run, "input/u"))}, {reader(output)}});
}

}  // namespace

TEST_CASE("verification finds one cell that is off by far less than a term") {
  const Run run = run_stencil("mesh: [5, 2]", "grid: [30, 10, 12], steps: 2, star: {radius: 4}",
                              "output: {values: true}");
  CHECK(compare_damaged(run, 0).share_of_bound <= 1);
  const Verification damaged = compare_damaged(run, 1e-5F);
  CHECK(damaged.share_of_bound > 1);
  CHECK(damaged.worst == "u[4, 5, 6]");
  CHECK(damaged.outputs == 3600);
  CHECK(compare_damaged(run, std::numeric_limits<float>::quiet_NaN()).share_of_bound > 1);
}

TEST_CASE("in f16 the bound is still below one term") {
  const Run run = run_stencil("mesh: [5, 5]", "grid: [10, 10, 12], dtype: f16, star: {radius: 4}",
                              "output: {values: true}");
  CHECK(compare_damaged(run, 0.02F).share_of_bound > 1);
}

TEST_CASE("outputs that have no bound are not called verified") {
  const Run run = run_stencil("mesh: [2, 2]", "grid: [2, 2], initial: 0, update: {u: 1/u}");
  CHECK_FALSE(run.report().verification->verified());
  CHECK(run.report().warnings.at(0).starts_with("after step 1, 4 outputs overflow, divide"));
}

}  // namespace wsesim::testing
