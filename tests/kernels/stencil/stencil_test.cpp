#include "sim/core/error.hpp"
#include "tests/kernels/stencil/stencil_runs.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/numpy_bytes.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {
namespace {

std::string operations(const std::string& expression, const std::string& more = "") {
  const Run run = run_stencil("mesh: [3, 3]", "grid: [3, 3, 4], update: {u: '" + expression + "'}" + more);
  return figure<std::string>(run, "stencil.operations");
}

std::int64_t hops(const std::string& mesh, const std::string& kernel) {
  return run_stencil("preset: wse3, mesh: " + mesh, kernel).result().wavelet_hops();
}

// The "KEY: VALUE" of a FitError's "KEY: VALUE would fit", as an override.
std::string advice_for(const Setting& config, const std::string& key) {
  try {
    Run(config, stencil_registry()).load();
  } catch (const FitError& error) {
    const std::string message = error.what();
    const std::size_t start = message.find(key + ": ");
    REQUIRE_MESSAGE(start != std::string::npos, message);
    const std::size_t value = start + key.size() + 2;
    return key + "=" + message.substr(value, message.find(" would fit", value) - value);
  }
  FAIL("it fits");
  return "";
}

}  // namespace

TEST_CASE("terms share their coefficient, and arrivals are added from the fabric") {
  CHECK(operations("u + 0.5*(u[0,0,1] - u[0,0,-1]) + 2*(u[1,0,0] + u[1,0,0])") ==
        "%0 = u[0,0,1] - u[0,0,-1]\nu' = u + 0.5 * %0\nu' = u' + 4 * u[1,0,0]  (from the fabric)");
}

TEST_CASE("without factoring, each operation is done as written") {
  CHECK(operations("2*u + 2*u[1,0,0]", ", factor: false") == "%0 = 2 * u\n%1 = 2 * u[1,0,0]\nu' = %0 + %1");
}

TEST_CASE("a time level rotates with no copy") {
  const Run run = run_stencil("mesh: [1, 1]", "grid: [1, 1, 8], steps: 5, update: {u: u - prev, prev: u}");
  CHECK(figure<std::string>(run, "stencil.operations") == "u' = u - prev");
  CHECK(run.result().activity.sram_bytes <
        5 * (3 * 8 * 4 + 3 * 8 * 2));  // One subtraction, and three pointers.
}

TEST_CASE("only the halo that is read crosses the fabric") {
  const std::string west = "update: {u: 'u[-1,0,0] + u[0,0,1]'}";
  CHECK(hops("[4, 3]", "grid: [4, 3, 10], " + west) == 3 * 3 * 9);
  CHECK(hops("[4, 3]", "grid: [4, 3, 10], dtype: f16, " + west) == 3 * 3 * 5);
  CHECK(hops("[2, 1]", "grid: [8, 3, 10], inputs: [unused], " + west) == 3 * 9);
  CHECK(hops("[2, 2]", "grid: [2, 2], boundary: zero, update: {u: 'u[1,1]'}") == 2 + 1);
}

TEST_CASE("a periodic boundary pays for its way back across the mesh") {
  const std::string kernel = "grid: [40, 1], update: {u: 'u[-1,0]'}, boundary: ";
  const Run open = run_stencil("preset: wse3, mesh: [40, 1]", kernel + "zero");
  const Run ring = run_stencil("preset: wse3, mesh: [40, 1]", kernel + "periodic");
  CHECK(ring.result().wavelet_hops() == 2 * open.result().wavelet_hops());
  CHECK(ring.cycles() > 39 * ring.machine().fabric.hop_cycles);
  CHECK(ring.cycles() > open.cycles());
}

TEST_CASE("multicast beats relaying, and each chunk costs set-up") {
  for (const std::string preset : {"wse2", "wse3"}) {
    const auto cycles = [&](const std::string& more) {
      return run_stencil("mesh: [12, 12], preset: " + preset, "grid: [12, 12, 60], " + more).cycles();
    };
    const std::int64_t multicast = cycles("star: {radius: 4}");
    CHECK(cycles("star: {radius: 4}, exchange: neighbor") > multicast);
    CHECK(cycles("star: {radius: 4}, chunks: 3") > multicast);
  }
}

TEST_CASE("overlap hides the halo's latency behind local work") {
  const auto cycles = [](const std::string& overlap) {
    const std::string kernel =
        "grid: [60, 1, 8], boundary: periodic, update: {u: 'u[-1,0,0] + u*u'}, overlap: ";
    return run_stencil("mesh: [60, 1]", kernel + overlap).cycles();
  };
  CHECK(cycles("true") + 8 <= cycles("false"));
}

TEST_CASE("on WSE-2 a multicast's root must receive its own data, unless a filter drops it") {
  const auto busy = [](const std::string& filters) {
    const std::string machine = "preset: wse2, mesh: [9, 1], fabric: {filters: " + filters + "}";
    return run_stencil(machine, "grid: [9, 1, 50], update: {u: 'u[-1,0,0] + u[-2,0,0]'}")
        .result()
        .at({4, 0})
        .arithmetic_cycles;
  };
  CHECK(busy("0") == busy("6") + 50);
}

TEST_CASE("multicast is refused where it cannot work") {
  check_error<InputError>(
      [] { run_stencil("mesh: [4, 4]", "grid: [8, 8], star: {radius: 2}, exchange: multicast"); },
      {"kernel.exchange", "one column a PE"});
}

TEST_CASE("the default is the fewest chunks that fit, and too few are refused with that number") {
  Setting config = stencil_config("mesh: [9, 9]", "grid: [9, 9, 1000], star: {radius: 4}, factor: false");
  const auto chunks = figure<std::int64_t>(run_config(config, stencil_registry()), "stencil.chunks");
  REQUIRE(chunks > 1);
  apply_override(config, fmt::format("kernel.chunks={}", chunks - 1));
  CHECK(advice_for(config, "kernel.chunks") == fmt::format("kernel.chunks={}", chunks));
}

TEST_CASE("a grid that is too large is refused with a mesh or a depth that fits") {
  Setting config = stencil_config("mesh: [2, 2]", "grid: [40, 30, 100], star: {radius: 1}");
  apply_override(config, advice_for(config, "machine.mesh"));
  CHECK(run_config(config, stencil_registry()).report().verification->outputs == 120'000);

  const std::string machine = "mesh: [3, 3], pe: {sram_bytes: 8032, reserved_bytes: 0}";
  check_error<FitError>([&] { run_stencil(machine, "grid: [3, 3, 2000], star: {}"); },
                        {"columns of 1001 cells"});
  CHECK(run_stencil(machine, "grid: [3, 3, 1001], star: {}").report().verification->passed());
}

TEST_CASE("too few colours are refused with a number that is enough") {
  Setting config = stencil_config("mesh: [4, 4], fabric: {colors: 2}", "grid: [4, 4], star: {}");
  apply_override(config, advice_for(config, "machine.fabric.colors"));
  CHECK(run_config(config, stencil_registry()).machine().fabric.colors == 8);
}

TEST_CASE("a long run is extrapolated, says so, and agrees with simulating every step") {
  for (const std::string preset : {"wse2", "wse3"}) {
    const std::string machine = "mesh: [8, 8], preset: " + preset;
    const std::string kernel = "grid: [8, 8, 30], steps: 100, star: {radius: 2}";
    const Run quick = run_stencil(machine, kernel);
    const Run full = run_stencil(machine, kernel + ", extrapolate: false");
    CHECK(static_cast<double>(quick.cycles()) == doctest::Approx(full.cycles()).epsilon(0.003));
    CHECK(quick.seconds() == quick.cycles() / quick.machine().clock_hz);
    CHECK(quick.result().cycles < full.cycles() / 2);
    CHECK(quick.host().ledger().cycles(Basis::Extrapolated) == quick.cycles() - quick.result().cycles);
    CHECK(figure<std::int64_t>(quick, "stencil.steps_verified") < 100);
    CHECK(full.host().ledger().cycles(Basis::Simulated) == full.cycles());
    CHECK(figure<std::int64_t>(full, "stencil.steps_verified") == 100);
  }
}

TEST_CASE("rates count all cells, updated cells and the FLOPs as written") {
  const Run run = run_stencil("mesh: [4, 4]", "grid: [4, 4, 10], steps: 3, star: {}");
  const double steps_a_second = 3 / run.seconds();
  CHECK(figure<double>(run, "stencil.cycles_per_cell") == doctest::Approx(run.cycles() / 30.0));
  CHECK(figure<double>(run, "stencil.gpoints_per_second") == doctest::Approx(160e-9 * steps_a_second));
  CHECK(figure<double>(run, "stencil.updated_gpoints_per_second") == doctest::Approx(32e-9 * steps_a_second));
  CHECK(figure<double>(run, "stencil.flops_per_second") == doctest::Approx(13 * 32 * steps_a_second));
}

TEST_CASE("fields start from a constant or a .npy file, whichever axis is inside a PE") {
  const ScratchFolder folder;
  const std::string file = folder.write("u.npy", npy_bytes<double>("<f8", "(2, 3)", {1, 2, 3, 4, 5, 6}));
  const std::string rest =
      "axes: [y, z, x], inputs: [k], update: {u: 'k*u[0,1]'}, initial: {k: 10, u: " + file + "}";
  const Run run = run_stencil("mesh: [3, 1]", "grid: [2, 3], " + rest, "output: {values: true}");
  CHECK(stored(run, "output/u") == std::vector<float>{20, 30, 3, 50, 60, 6});
  check_error<InputError>([&] { run_stencil("mesh: [3, 1]", "grid: [3, 2], " + rest); }, {"u.npy", "(2, 3)"});
}

TEST_CASE("the five benchmarks verify at their depth on both presets, and repeat without numerics") {
  for (const auto& [name, depth] : {std::pair{"jacobian", 900},
                                    {"diffusion", 704},
                                    {"acoustic", 604},
                                    {"seismic", 450},
                                    {"uvkbe", 600}}) {
    for (const std::string preset : {"wse2", "wse3"}) {
      INFO(std::string(name), " on ", preset);
      Setting config = load_yaml(fmt::format("{}/configs/{}.yaml", WSESIM_SOURCE_DIR, name));
      apply_override(config, fmt::format("kernel.grid=[11, 10, {}]", depth));
      apply_override(config, "machine={mesh: [11, 10], preset: " + preset + "}");
      apply_override(config, "kernel.steps=3");
      const Run run = run_config(config, stencil_registry());
      CHECK(run.report().verification->outputs >= 110 * depth);

      Setting again = parse_yaml(to_yaml(run.resolved_config()), "stored.yaml");
      apply_override(again, "run.numerics=false");
      CHECK(run_config(again, stencil_registry()).cycles() == run.cycles());
    }
  }
}

}  // namespace wsesim::testing
