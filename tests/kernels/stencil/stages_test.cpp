// What stages, kept halos, folding and the layouts of blocks cost.
#include "sim/core/error.hpp"
#include "tests/kernels/stencil/stencil_runs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/numpy_bytes.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {
namespace {

const std::string kValues = "output: {values: true}";

double cycles_of(const std::string& machine, const std::string& kernel) {
  return static_cast<double>(run_stencil(machine, kernel, "run: {numerics: false}").cycles());
}

std::int64_t hops_in(const std::string& mesh, const std::string& kernel) {
  return run_stencil("mesh: " + mesh, "grid: [4, 1, 10], boundary: zero, " + kernel).result().wavelet_hops();
}

}  // namespace

TEST_CASE("a stage reads what those before it wrote, and its own targets as they were") {
  const Run run = run_stencil("mesh: [2, 1]",
                              "grid: [2, 1], initial: 1, scalars: {s: 10}, "
                              "stages: [{a: a + b, b: 5*a, s: s + sum(a)}, {a: a*b + s}]",
                              kValues);
  CHECK(stored(run, "output/a") == std::vector<float>(2, 2 * 5 + 12));
  CHECK(stored(run, "output/s") == std::vector<float>{12});
}

TEST_CASE("each boundary gives its own value beyond the grid") {
  const auto shifted = [](const std::string& boundary) {
    return stored(
        run_stencil("mesh: [4, 1]",
                    "grid: [4, 1], initial: x + 1, update: {u: '1*u[-2,0]'}, boundary: " + boundary, kValues),
        "output/u");
  };
  CHECK(shifted("fixed") == std::vector<float>{1, 2, 1, 2});
  CHECK(shifted("{x: zero, y: periodic}") == std::vector<float>{0, 0, 1, 2});
  CHECK(shifted("{u: periodic}") == std::vector<float>{3, 4, 1, 2});
  CHECK(shifted("{u: {x: mirror}}") == std::vector<float>{2, 1, 1, 2});
  check_error<InputError>(
      [] { run_stencil("mesh: [2, 2]", "grid: [4, 4], update: {x: 2*x}, boundary: {x: zero}"); },
      {"both an axis and a field"});
}

TEST_CASE("a halo that has not changed is not sent again") {
  for (const std::string mesh : {"[4, 1]", "[2, 1]"}) {
    const std::int64_t once = hops_in(mesh, "update: {u: '2*u[1,0,0]'}");
    CHECK(hops_in(mesh, "steps: 5, halos: kept, inputs: [k], update: {u: 'u*k[1,0,0]'}") == once);
    CHECK(hops_in(mesh, "steps: 5, stages: [{u: 2*u}, {a: '2*u[1,0,0]'}, {b: '3*u[1,0,0]'}]") == 5 * once);
    CHECK(hops_in(mesh, "steps: 5, stages: [{a: '2*u[1,0,0]'}, {u: 2*u}, {b: '3*u[1,0,0]'}]") == 6 * once);
    CHECK(hops_in(mesh, "steps: 5, inputs: [{k: x}], update: {u: 'u*k[1,0,0]'}") == 0);
  }
}

TEST_CASE("two stages cost little more than the two run apart") {
  const std::string first = "v: 'v + 0.1*(p[1,0,0] - p + p[2,0,0] - p[-1,0,0] + p[0,1,0] - p[0,0,1])'";
  const std::string second = "p: 'p + 0.1*(v - v[-1,0,0] + v[1,0,0] - v[-2,0,0] + v[0,-1,0] - v[0,0,-1])'";
  for (const std::string machine :
       {"preset: wse2, mesh: [12, 12]", "preset: wse3, mesh: [12, 12]", "mesh: [3, 3]"}) {
    const std::string grid = "grid: [12, 12, 64], steps: 4, ";
    const double apart = cycles_of(machine, grid + "update: {" + first + ", p: p}") +
                         cycles_of(machine, grid + "update: {" + second + ", v: v}");
    CHECK(cycles_of(machine, grid + "stages: [{" + first + "}, {" + second + "}]") <= 1.15 * apart);
  }
}

TEST_CASE("a let that is computed many times over draws a warning, and counts once") {
  const Run run =
      run_stencil("mesh: [2, 2]",
                  "grid: [8, 8], let: {v: 'u[1,0] - u + u[0,1]*u'}, update: {u: 'v + v[-1,0] + v[0,-1]'}");
  CHECK(run.report().warnings.at(0).starts_with("the let 'v' is computed 3 times over"));
  CHECK(figure<std::int64_t>(run, "stencil.flops_per_cell") == 3 + 2);
}

TEST_CASE("a run stops after the step in which its test holds, and is never extrapolated") {
  const std::string kernel =
      "grid: [4, 4], initial: 1, scalars: {top: 1}, stages: [{u: u/2}, {top: maximum(u)}], until: top < "
      "1e-9, ";
  const Run run = run_stencil("mesh: [2, 2]", kernel + "steps: 1000");
  CHECK(figure<std::int64_t>(run, "stencil.steps_run") == 30);
  CHECK(figure<double>(run, "stencil.scalars.top") == 0x1p-30);
  CHECK(run.host().ledger().cycles(Basis::Simulated) == run.cycles());
  CHECK(run.report().useful->flops == 30 * 2 * 16);
  CHECK(run_stencil("mesh: [2, 2]", kernel + "steps: 20")
            .report()
            .warnings.at(0)
            .starts_with("kernel.until still did not hold"));
  check_error<InputError>([&] { run_stencil("mesh: [2, 2]", kernel + "steps: 9", "run: {numerics: false}"); },
                          {"until"});
}

TEST_CASE("a source adds its signal after the last stage, and a receiver is read after that") {
  const ScratchFolder folder;
  const std::string signal = folder.write("s.npy", npy_bytes<double>("<f8", "(3,)", {1, 10, 100}));
  const std::string kernel =
      "grid: [4, 4], initial: 0, update: {u: 2*u}, receivers: [{field: u, at: [3, 1]}, {field: u, at: [0, "
      "0]}], "
      "sources: [{field: u, at: [3, 1], signal: " +
      signal + "}], ";
  CHECK(stored(run_stencil("mesh: [2, 2]", kernel + "steps: 3"), "output/receivers") ==
        std::vector<float>{1, 0, 12, 0, 124, 0});
  check_error<InputError>([&] { run_stencil("mesh: [2, 2]", kernel + "steps: 4"); },
                          {"s.npy", "expected 4 values"});
  check_error<FitError>([&] { run_stencil("mesh: [2, 2]", kernel + "steps: 9000"); },
                        {"signals and traces 72,000"});
}

TEST_CASE("an input whose file has one long axis is stored along it") {
  const ScratchFolder folder;
  const std::string file = folder.write("k.npy", npy_bytes<double>("<f8", "(3,)", {1, 2, 3}));
  const Run run = run_stencil(
      "mesh: [1, 1]", "grid: [2, 3], inputs: [k], update: {u: 2*k}, initial: {k: " + file + "}", kValues);
  CHECK(stored(run, "output/u") == std::vector<float>{2, 4, 6, 2, 4, 6});
  CHECK(figure<std::string>(run, "stencil.buffers").find("k[3]") != std::string::npos);
}

TEST_CASE("folding makes a periodic grid nearly as quick as one that ends") {
  const std::string kernel = "grid: [64, 64, 8], steps: 4, star: {}, boundary: ";
  const double zero = cycles_of("mesh: [64, 64]", kernel + "zero");
  CHECK(cycles_of("mesh: [64, 64]", kernel + "periodic, fold: true") <= 1.3 * zero);
  CHECK(cycles_of("mesh: [64, 64]", kernel + "periodic") > 1.3 * zero);
}

TEST_CASE("a block that is too large with its halo around it keeps the halo apart") {
  const std::string heat = "grid: [24, 24, 64], steps: 2, star: {weights: [0.4, 0.1]}";
  CHECK(run_stencil("mesh: [3, 3]", heat).report().verification->verified());
  check_error<FitError>([&] { run_stencil("mesh: [2, 2]", heat); },
                        {"field u 73,728", "halo", "machine.mesh: ["});
}

TEST_CASE("uneven blocks use every PE") {
  const Run run = run_stencil("mesh: [6, 6]", "grid: [25, 25], star: {}");
  CHECK(figure<std::int64_t>(run, "stencil.pes_used") == 36);
  CHECK(run_config(run.resolved_config(), stencil_registry()).cycles() == run.cycles());
}

}  // namespace wsesim::testing
