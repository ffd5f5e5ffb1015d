#include "gpu_runs.hpp"
#include "sim/core/error.hpp"
#include "sim/run/output/summary.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {
namespace {

const std::string kCard = "device: Test card\ncopy_bytes_per_second: 1e12\ncache_bytes: 4e7\n";

Run compared(const std::string& kernel, const std::string& gpu) {
  return run_config(gpu_config(kernel, "gpu: {" + gpu + "}"), gpu_registry());
}

template <class T>
T gpu_figure(const Run& run, const std::string& key) {
  const auto found = std::ranges::find(run.report().figures, "gpu." + key, &Figure::key);
  REQUIRE(found != run.report().figures.end());
  return std::get<T>(found->value);
}

bool says(const Run& run, const std::string& words) {
  return std::ranges::any_of(run_summary(run), [&](const SummaryLine& line) {
    return (line.label + " " + line.text).find(words) != std::string::npos;
  });
}

TEST_CASE("a run finds the time recorded under its export's hash, and a stencil multiplies it by its steps") {
  const ScratchFolder folder;
  folder.write("times.csv", fmt::format("hash,seconds\n{},2e-6\n{},5e-6\n", exported(kAggregation).hash,
                                        exported(kStencil).hash));
  const std::string card = "card: " + folder.write("card.yaml", kCard + "timings: times.csv\n");
  const Run run = compared(kAggregation, card);
  CHECK(gpu_figure<std::string>(run, "source") == "measured");
  CHECK(gpu_figure<double>(run, "seconds") == 2e-6);
  CHECK(gpu_figure<double>(run, "wafer_speedup") == 2e-6 / run.seconds());
  CHECK(says(run, "GPU, measured 2 us on Test card"));
  CHECK(gpu_figure<double>(compared(kStencil, card), "seconds") == 3 * 5e-6);
  // It has the same loads and stores, but is not the work that was timed.
  CHECK(gpu_figure<std::string>(compared(kStencil + ", dtype: f16", card), "source") == "model");
}

TEST_CASE("a model's forward pass is measured if its hash has a time, and is otherwise modelled") {
  const ScratchFolder folder;
  const std::string sampled = kModel + ", sampling: {fanouts: [3, 2], batch: 10}";
  const std::string gpu =
      "card: h200, timings: " +
      folder.write("t.csv", fmt::format("hash,seconds,tf32_seconds\n{},4e-5,3e-5\n", exported(sampled).hash));
  const Run run = compared(sampled, gpu);
  CHECK(gpu_figure<std::string>(run, "source") == "measured");
  CHECK(gpu_figure<double>(run, "seconds") == 4e-5);
  CHECK(says(run, "With TF32 it takes 30 us"));
  const Run whole = compared(kModel, gpu);
  CHECK(gpu_figure<std::string>(whole, "source") == "model");
  // Two layers are four launches, where an aggregation is one.
  CHECK(gpu_figure<double>(whole, "seconds") >
        3 * gpu_figure<double>(compared(kAggregation, gpu), "seconds"));
}

TEST_CASE("without a timing the figure is labelled as a model, with its error if that is known") {
  const ScratchFolder folder;
  const Run own = compared(kAggregation, "card: " + folder.write("card.yaml", kCard));
  CHECK(gpu_figure<std::string>(own, "source") == "model");
  CHECK(says(own, "GPU, model"));
  CHECK(says(own, "error is unknown"));
  CHECK_FALSE(says(own, "GPU, measured"));
  CHECK(gpu_figure<double>(compared(kAggregation, "card: H200"), "model_error") > 0);
}

TEST_CASE("a stencil of several stages does not borrow the error of those with one") {
  const std::string grid = "type: stencil, grid: [4, 4, 8], ";
  CHECK(says(compared(grid + "update: {u: 'u + u[1,0,0]'}", "card: h200"), "median error"));
  CHECK(says(compared(grid + "stages: [{v: 'u + u[1,0,0]'}, {u: 2*v}]", "card: h200"), "error is unknown"));
}

TEST_CASE("a card that was never measured borrows neither the timings nor the error of another") {
  const std::string example =
      "type: gnn, features: 16, graph: {symmetrize: true, generate: {model: rmat, vertices: 4096, entries: "
      "32768}}";
  const auto on = [&](const std::string& card) {
    Setting config = gpu_config(example, "run: {numerics: false}, gpu: {card: " + card + "}");
    apply_override(config, "machine.mesh=[8, 8]");
    return run_config(config, gpu_registry());
  };
  CHECK(says(on("h200"), "GPU, measured"));
  const Run run = on("h100");
  CHECK(says(run, "GPU, model"));
  CHECK(says(run, "error is unknown"));
}

TEST_CASE("a user's own timings add to a card that ships, and a miss is pointed out") {
  const ScratchFolder folder;
  const std::string gpu =
      "card: h200, timings: " +
      folder.write("t.csv", fmt::format("hash,seconds\n{},1\n", exported(kAggregation).hash));
  CHECK(gpu_figure<double>(compared(kAggregation, gpu), "seconds") == 1);
  const Run other = compared(kStencil, gpu);
  REQUIRE_FALSE(other.report().warnings.empty());
  CHECK(other.report().warnings.back().find(exported(kStencil).hash) != std::string::npos);
}

TEST_CASE("the stored config repeats the comparison, and has no gpu keys unless asked") {
  const Run run = compared(kAggregation, "card: h200");
  CHECK(gpu_figure<double>(run_config(run.resolved_config(), gpu_registry()), "seconds") ==
        gpu_figure<double>(run, "seconds"));
  const Run plain = run_config(gpu_config(kAggregation), gpu_registry());
  CHECK(plain.resolved_config().find("gpu") == nullptr);
  CHECK_FALSE(says(plain, "GPU"));
}

TEST_CASE("a wrong card is refused before anything is simulated") {
  const ScratchFolder folder;
  const auto load = [](const std::string& gpu) {
    Run(gpu_config(kAggregation, "gpu: {" + gpu + "}"), gpu_registry()).load();
  };
  check_error<InputError>([&] { load("card: h20"); }, {"gpu.card", "Did you mean 'h200'"});
  check_error<InputError>([&] { load("timings: t.csv"); }, {"gpu.card", "required"});
  check_error<InputError>([&] { load("card: " + folder.write("c.yaml", "device: X\ncache_bytes: 1e6\n")); },
                          {"copy_bytes_per_second", "required"});
  check_error<InputError>([&] { load("card: h200, timings: " + folder.path("absent.csv")); }, {"absent.csv"});
}

}  // namespace
}  // namespace wsesim::testing
