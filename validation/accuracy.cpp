#include "validation/accuracy.hpp"

#include <set>

#include "sim/core/text.hpp"
#include "sim/run/config/presets.hpp"
#include "sim/run/run.hpp"
#include "validation/errors.hpp"
#include "validation/record.hpp"

namespace wsesim::validation {
namespace {

void list_differences(const Setting& ours, const Setting& preset, const std::string& key,
                      std::vector<std::string>& keys) {
  if (ours.kind != Setting::Kind::Map) {
    if (ours.brief() != preset.brief()) keys.push_back(key);
    return;
  }
  for (const Setting& item : ours.items)
    list_differences(item, *preset.find(item.key), key + "." + item.key, keys);
}

// The keys that can change a count of cycles and are not as in the preset.
std::vector<std::string> changed_timing_keys(const std::string& preset, Machine machine) {
  Machine base = load_preset(preset);
  machine.mesh = base.mesh;
  machine.wafer = base.wafer;
  machine.clock_hz = base.clock_hz;
  machine.energy = base.energy;
  machine.pe.sram_bytes = base.pe.sram_bytes;
  machine.pe.reserved_bytes = base.pe.reserved_bytes;
  const auto stored = [](Machine& whose) {
    return store_parameters([&](Parameters& p) { whose.declare(p); });
  };
  std::vector<std::string> keys;
  list_differences(stored(machine), stored(base), "machine", keys);
  return keys;
}

std::vector<Outcome> test_rows(const std::string& schedule, const std::string& preset) {
  std::vector<Outcome> rows = schedule.empty() ? std::vector<Outcome>{} : recorded_outcomes();
  std::erase_if(rows, [&](const Outcome& row) {
    return row.role != "test" || row.machine != preset || (row.replay != schedule && row.table() != schedule);
  });
  return rows;
}

std::string origins_of(const std::vector<Outcome>& rows) {
  std::set<std::string> origins;
  for (const Outcome& row : rows) origins.insert(row.origin == "hardware" ? "hardware" : "the SDK simulator");
  return join({origins.begin(), origins.end()}, " and ");
}

class AccuracyExtension final : public Extension {
 public:
  void conclude(const Run& run, Report& report) override {
    state_accuracy(run.config().settings.preset, run.machine(), run.host().ledger(), report);
  }
};

}  // namespace

void state_accuracy(const std::string& preset, const Machine& machine, const Ledger& ledger, Report& report) {
  using Value = Figure::Value;
  const std::vector<Outcome> rows = test_rows(report.schedule, preset);
  const bool measured = !rows.empty();
  const ErrorSummary errors = measured ? summarise(rows) : ErrorSummary{};

  std::string text =
      "this schedule has not been measured on a real machine at these sizes, so its error is unknown. The "
      "one program that was ported with no sight of its measurements came out 12% off in the median and "
      "26.5% at worst, mostly too fast";
  if (!report.accuracy.empty()) {
    text = report.accuracy;  // The kernel knows better.
  } else if (measured) {
    text = fmt::format(
        "the {} schedule is off by a median of {:.1f}% and at worst {:.1f}%, over {} test runs on {}",
        report.schedule, 100 * errors.median, 100 * errors.worst, errors.rows, origins_of(rows));
  } else if (!report.schedule.empty()) {
    text = fmt::format("the {} schedule has not been measured on a real {}, so its error is unknown",
                       report.schedule, preset);
  }
  const std::vector<std::string> changed = changed_timing_keys(preset, machine);
  if (!changed.empty()) {
    text += fmt::format(". No measurement covers this machine, which differs from {} in {}", preset,
                        join(changed));
  }
  if (ledger.link_cycles() > 0) {
    text +=
        fmt::format(". {:.1f}% of the cycles are on the host link, whose error is unknown",
                    100.0 * static_cast<double>(ledger.link_cycles()) / static_cast<double>(ledger.cycles()));
  }

  report.accuracy = text;
  report.add("validation.measured", measured && changed.empty(), "",
             "Whether the kernel's schedule was measured on this machine, in this range of sizes.");
  report.add("validation.schedule", measured ? Value{report.schedule} : Value{}, "",
             "The table of those measurements.");
  report.add("validation.median_error", measured ? Value{errors.median} : Value{}, "share",
             "Over its test rows. It does not cover the host link.");
  report.add("validation.worst_error", measured ? Value{errors.worst} : Value{}, "share",
             "Over the same rows.");
  report.add("validation.timing_as_preset", changed.empty(), "",
             "Whether all keys that affect cycles are the preset's.");
  report.add("validation.statement", text, "", "The error to expect, in words.");
}

std::unique_ptr<Extension> make_accuracy_extension() { return std::make_unique<AccuracyExtension>(); }

}  // namespace wsesim::validation
