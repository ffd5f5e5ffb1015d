#include "validation/accuracy.hpp"

#include <doctest/doctest.h>

#include "sim/run/config/presets.hpp"
#include "validation/errors.hpp"
#include "validation/record.hpp"

using namespace wsesim;
using namespace wsesim::validation;

namespace {

Report stated(const std::string& schedule, const std::string& preset, const Machine& machine,
              const Ledger& ledger = {}) {
  Report report{.schedule = schedule};
  state_accuracy(preset, machine, ledger, report);
  return report;
}

template <class T>
T figure(const Report& report, const std::string& key) {
  return std::get<T>(std::ranges::find(report.figures, "validation." + key, &Figure::key)->value);
}

bool says(const Report& report, const std::string& words) {
  return report.accuracy.find(words) != std::string::npos;
}

}  // namespace

TEST_CASE("a measured schedule states the error of its test rows, on any mesh and clock") {
  std::vector<Outcome> rows = recorded_outcomes();
  std::erase_if(rows, [](const Outcome& row) { return row.replay != "cora_window" || row.role != "test"; });
  Machine machine = load_preset("wse3");
  machine.mesh = {3, 5};
  machine.clock_hz = 1e9;
  const Report report = stated("cora_window", "wse3", machine);
  CHECK(figure<bool>(report, "measured"));
  CHECK(figure<double>(report, "median_error") == summarise(rows).median);
  CHECK(figure<double>(report, "worst_error") == summarise(rows).worst);
  CHECK(says(report, "22 test runs on the SDK simulator"));
}

TEST_CASE("a schedule that was not measured, or not on this generation, says so") {
  const Machine machine = load_preset("wse2");
  CHECK(says(stated("", "wse2", machine), "has not been measured on a real machine"));
  CHECK(says(stated("cora_window", "wse2", machine), "has not been measured on a real wse2"));
  CHECK_FALSE(figure<bool>(stated("cora_window", "wse2", machine), "measured"));
}

TEST_CASE("timing keys that differ from the preset are named") {
  Machine machine = load_preset("wse3");
  machine.fabric.hop_cycles = 5;
  machine.costs.loop_cycles = 1;
  const Report report = stated("cora_window", "wse3", machine);
  CHECK(says(report, "differs from wse3 in machine.fabric.hop_cycles, machine.costs.loop_cycles"));
  CHECK_FALSE(figure<bool>(report, "measured"));
}

TEST_CASE("the error of a measured kernel is not claimed for the host link") {
  Ledger ledger;
  ledger.add({"the kernel", Basis::Simulated, 100});
  ledger.add({.what = "copying in", .cycles = 300, .on_link = true});
  CHECK(says(stated("cora_window", "wse3", load_preset("wse3"), ledger),
             "75.0% of the cycles are on the host link, whose error is unknown"));
}
