#include "validation/calibrate.hpp"

#include <cmath>
#include <map>

#include "sim/core/error.hpp"
#include "sim/run/config/presets.hpp"
#include "sim/run/config/setting_edits.hpp"

namespace wsesim::validation {
namespace {

// docs/validation.md gives the reason for each range.
std::vector<FittedValue> values_to_fit() {
  return {{"costs.load_cycles", {1, 4, 3}},
          {"costs.loop_cycles", {8, 11, 9.5}},
          {"costs.descriptor_update_cycles", {0.5, 4, 1}},
          {"costs.descriptor_load_cycles", {1, 4, 1}},
          {"costs.vector_start_cycles", {1, 9, 4}},
          {"costs.async_start_cycles", {0, 8, 0}},
          {"costs.task_switch_cycles", {0, 20, 5}},
          {"pe.forward_cycles", {1, 8, 1, true}},
          {"pe.microthread_change_cycles", {0, 1, 1, true}}};
}

Machine machine_with(Machine machine, const std::vector<FittedValue>& fitted) {
  Setting changes = Setting::map();
  for (const FittedValue& one : fitted)
    set_dotted(changes, one.key, Setting::scalar(fmt::format("{}", one.value)));
  read_parameters(changes, "machine", [&](Parameters& p) { machine.declare(p); });
  return machine;
}

// Scaled so that each table weighs the same, however many rows it has.
std::vector<double> weighted_errors(const std::vector<Outcome>& outcomes) {
  std::map<std::string, int> rows;
  for (const Outcome& outcome : outcomes) ++rows[outcome.table()];
  std::vector<double> errors;
  for (const Outcome& outcome : outcomes)
    errors.push_back(outcome.error() / std::sqrt(rows[outcome.table()]));
  return errors;
}

}  // namespace

std::vector<Case> rows_to_fit(std::vector<Case> cases, const std::string& preset) {
  std::erase_if(cases, [&](const Case& row) {
    return row.is_config || row.labels.role != "fit" || row.labels.machine != preset ||
           row.labels.variant == "offset";
  });
  return cases;
}

Calibration calibrate(const std::vector<Case>& cases, const std::string& preset) {
  const std::vector<Case> rows = rows_to_fit(cases, preset);
  const Machine base = load_preset(preset);
  Calibration calibration{preset, values_to_fit()};
  const auto try_values = [&](const std::vector<double>& values) {
    for (std::size_t k = 0; k < values.size(); ++k) calibration.values[k].value = values[k];
    const Machine machine = machine_with(base, calibration.values);
    calibration.outcomes.clear();
    for (const Case& row : rows) calibration.outcomes.push_back(row.run_on(machine, {.numerics = false}));
    return weighted_errors(calibration.outcomes);
  };
  std::vector<Unknown> unknowns;
  for (const FittedValue& fitted : calibration.values) unknowns.push_back(fitted.range);
  try_values(least_squares(unknowns, try_values));
  return calibration;
}

std::string with_fitted_values(std::string preset_text, const Calibration& calibration) {
  constexpr int kCommentColumn = 35;
  for (const auto& [key, range, value] : calibration.values) {
    const std::string opening = fmt::format("\n  {}:", split_key(key).back());
    const std::size_t start = preset_text.find(opening);
    if (start == std::string::npos)
      throw InputError("the file of {} has no line for {}", calibration.preset, key);
    const std::string line =
        fmt::format("{:<{}}  # cycles; fitted by `wsesim calibrate`, within {} to {}",
                    fmt::format("{} {}", opening, value), kCommentColumn, range.least, range.most);
    preset_text.replace(start, preset_text.find('\n', start + 1) - start, line);
  }
  return preset_text;
}

}  // namespace wsesim::validation
