#include "validation/cases.hpp"

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/presets.hpp"
#include "sim/run/config/setting_edits.hpp"
#include "sim/run/config/yaml.hpp"
#include "sim/run/run.hpp"
#include "validation/sim_stats.hpp"

namespace wsesim::validation {
namespace {

class ConfigReplay final : public Replay {
 public:
  ConfigReplay(Setting config, Registry registry)
      : config_(std::move(config)), registry_(std::move(registry)) {}

  Prediction predict(const Machine& /*machine*/, const ReplayOptions& /*options*/) const override {
    const Run run = run_config(config_, registry_);
    return {static_cast<double>(run.cycles()), run.report().verification.has_value(),
            join(run.report().warnings, " ")};
  }

 private:
  Setting config_;
  Registry registry_;
};

// Puts the row's place before an error from a file that it names, or from its run.
auto at_place(const std::string& where, const auto& action) {
  try {
    return action();
  } catch (const Error& error) {
    throw Error(error.code(), fmt::format("{}: {}", where, error.what()));
  }
}

// A file may have a column of its own, or stand in the `usual` one. Returns the column that names it, or "".
std::string column_of_file(const Row& row, const char* own, const char* usual,
                           std::initializer_list<std::string_view> extensions) {
  if (row.has(own) && row.has(usual)) row.refuse(own, fmt::format("give this or {}, not both", usual));
  if (row.has(own)) return own;
  const std::string cell = lower_case(row.text(usual));
  return std::ranges::any_of(extensions, [&](std::string_view end) { return cell.ends_with(end); }) ? usual
                                                                                                    : "";
}

std::string preset_of(const Row& row) {
  for (const std::string& name : preset_names()) {
    if (bare_name(row.text("machine")) == name) return name;
  }
  return row.path("machine");
}

void read_config_row(const Row& row, const std::string& column, const Registry& registry, Case& found) {
  const std::string preset = row.has("machine") ? preset_of(row) : "";
  at_place(row.where(), [&] {
    Setting config = load_yaml(row.path(column));
    if (!preset.empty() && find_dotted(config, "machine.preset") == nullptr) {
      set_dotted(config, "machine.preset", Setting::scalar(preset));
    }
    found.labels.machine = Run(config, registry).config().settings.preset;
    found.program = std::make_shared<ConfigReplay>(std::move(config), registry);
  });
  if (!preset.empty() && preset != found.labels.machine) {
    row.refuse("machine", fmt::format("the config runs on {}. Say the same here, or leave it empty",
                                      found.labels.machine));
  }
  found.labels.replay = row.text(column);
  found.is_config = true;
}

void read_replay_row(const Row& row, std::map<std::string, Machine>& machines, Case& found) {
  found.program = make_replay(row);
  found.labels.replay = row.choice("replay", replay_names());
  found.labels.variant = found.program->variant();
  const std::string preset = preset_of(row);
  if (!machines.contains(preset))
    machines[preset] = at_place(row.where(), [&] { return load_preset(preset); });
  found.labels.machine = preset;
  found.machine = machines[preset];
}

void read_measurement(const Row& row, Case& found) {
  const std::string column = column_of_file(row, "sim_stats", "measured_cycles", {".json"});
  Outcome& labels = found.labels;
  labels.role = row.has("role") ? row.choice("role", {"fit", "test"}) : "test";
  labels.origin = row.has("origin") ? row.choice("origin", {"hardware", "sdk-simulator"})
                  : column.empty()  ? "unstated"
                                    : "sdk-simulator";
  if (column.empty()) {
    labels.measured = row.count("measured_cycles", {1, std::int64_t{1} << 52});
    return;
  }
  const SimStats stats = at_place(row.where(), [&] { return read_sim_stats(row.path(column)); });
  labels.measured = stats.cycles;
  found.warnings.push_back(fmt::format("{}: {}", row.where(), stats.warning));
}

}  // namespace

Outcome Case::run_on(const Machine& other, const ReplayOptions& options) const {
  Outcome outcome = labels;
  outcome.predicted = at_place(labels.where, [&] { return program->predict(other, options); });
  return outcome;
}

std::vector<Case> read_cases(const std::vector<Row>& rows, const Registry& registry) {
  std::map<std::string, Machine> machines;
  std::vector<Case> cases;
  for (const Row& row : rows) {
    Case& found = cases.emplace_back();
    found.labels.where = row.where();
    if (const std::string column = column_of_file(row, "config", "replay", {".yaml", ".yml"});
        !column.empty()) {
      read_config_row(row, column, registry, found);
    } else {
      read_replay_row(row, machines, found);
    }
    read_measurement(row, found);
  }
  return cases;
}

}  // namespace wsesim::validation
