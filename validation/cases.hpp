// From a row of a table to a predicted count beside a measured one.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/run/registry.hpp"
#include "validation/replays/replay.hpp"

namespace wsesim::validation {

// What is reported of one row.
struct Outcome {
  std::string where;   // "stencil25.csv:4"
  std::string replay;  // Or the config, as the row names it.
  std::string variant;
  std::string machine;
  std::string origin;  // hardware, sdk-simulator or unstated
  std::string role;    // fit or test
  std::int64_t measured = 0;
  Prediction predicted;

  double error() const { return predicted.cycles / static_cast<double>(measured) - 1; }
  // "spmm_tile (offset)"
  std::string table() const { return variant.empty() ? replay : replay + " (" + variant + ")"; }
};

// A row that has been checked, and is ready to run.
struct Case {
  Outcome labels;  // All but the prediction.
  Machine machine;
  std::shared_ptr<const Replay> program;
  bool is_config = false;  // Then the machine is the config's.
  std::vector<std::string> warnings;

  Outcome run(const ReplayOptions& options = {}) const { return run_on(machine, options); }
  Outcome run_on(const Machine& other, const ReplayOptions& options) const;
};

// `registry` serves the rows that name a run config.
std::vector<Case> read_cases(const std::vector<Row>& rows, const Registry& registry = {});

}  // namespace wsesim::validation
