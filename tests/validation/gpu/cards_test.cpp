#include "gpu_runs.hpp"
#include "sim/core/error.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"
#include "validation/gpu/fit.hpp"

namespace wsesim::testing {
namespace {

const std::vector<std::string> kMeasuredCards{"h200"};

TEST_CASE(
    "each measured card holds the constants that its fit gives, with a held-out median error under 20%") {
  for (const std::string& name : kMeasuredCards) {
    const gpu::Card card = gpu::load_card(name);
    const gpu::Model fitted = gpu::fitted_model(card);
    for (const gpu::Measurement& row : card.timings) {
      CHECK(fitted.seconds(*row.demand) / card.model.seconds(*row.demand) ==
            doctest::Approx(1).epsilon(0.01));
      CHECK(row.card == card.device);
    }
    for (const auto kind : {gpu::DemandKind::Aggregation, gpu::DemandKind::Stencil}) {
      const gpu::Errors errors = gpu::errors_of(card, kind, gpu::Split::HeldOut);
      CHECK(errors.count >= 10);
      CHECK(errors.median < 0.2);
    }
  }
}

TEST_CASE("held-out timings have no say in the fit") {
  gpu::Card card = gpu::load_card("h200");
  const gpu::Model before = gpu::fitted_model(card);
  for (gpu::Measurement& row : card.timings) row.seconds *= card.holds_out(row) ? 10 : 1;
  const gpu::Model after = gpu::fitted_model(card);
  for (const gpu::Constant& constant : gpu::model_constants())
    CHECK(after.*constant.value == before.*constant.value);
  card.held_out = {""};
  check_error<InputError>([&] { gpu::fitted_model(card); }, {"no timings to fit"});
}

TEST_CASE("the example and the five stencils, at their three sizes, have been measured") {
  std::vector<Setting> configs{load_yaml(WSESIM_SOURCE_DIR "/configs/example.yaml")};
  for (const char* name : {"jacobian", "diffusion", "acoustic", "seismic", "uvkbe"}) {
    Setting config = load_yaml(fmt::format("{}/configs/{}.yaml", WSESIM_SOURCE_DIR, name));
    const std::string depth = config.find("kernel")->find("grid")->items.at(2).text;
    for (const char* size : {"100, 100", "500, 500", "750, 994"}) {
      apply_override(config, fmt::format("kernel.grid=[{}, {}]", size, depth));
      configs.push_back(config);
    }
  }
  for (const std::string& name : kMeasuredCards) {
    const gpu::Card card = gpu::load_card(name);
    for (const Setting& config : configs) {
      CHECK_MESSAGE(std::ranges::count(card.timings, exported(config).hash, &gpu::Measurement::hash) == 1,
                    config.find("kernel")->brief());
    }
  }
}

TEST_CASE("a table of timings reads the same as a spreadsheet saves it") {
  const ScratchFolder folder;
  const auto rows = gpu::load_timings(folder.write(
      "t.csv",
      "\xEF\xBB\xBFMy card, 2026\r\n\r\nSeconds;Name;HASH\r\n1,5e-6;\"a; b\";00000000000000AB\r\n;;\r\n"
      "hash,seconds\r\n00000000000000cd,2\r\n"));
  REQUIRE(rows.size() == 2);
  CHECK(rows[0].hash == "00000000000000ab");
  CHECK(rows[0].name == "a; b");
  CHECK(rows[0].seconds == 1.5e-6);
  CHECK(rows[1].seconds == 2);
}

TEST_CASE("a doubtful timing is refused, with its line") {
  const auto refuses = [](const std::string& text, const std::string& reason) {
    check_error<InputError>([&] { gpu::parse_timings(text, "t.csv"); }, {reason});
  };
  refuses("hash,seconds\n1.2E+15,1\n", "t.csv:2: hash: '1.2E+15'");
  refuses("hash,seconds\n00000000000000ab,3 ms\n", "t.csv:2: seconds: '3 ms'");
  refuses("hash,seconds\n00000000000000ab,0\n", "above 0");
  refuses("hash,seconds\n00000000000000ab,1,5\n", "3 cells");
  refuses("hash,seconds\n00000000000000ab,1\n00000000000000ab,2\n",
          "t.csv:3: hash: 00000000000000ab has another time");
  refuses("hash,time\n00000000000000ab,1\n", "hash, and seconds");
  refuses("", "hash, and seconds");
}

}  // namespace
}  // namespace wsesim::testing
