// One run, from its config to its report:
//
//   const Run run = run_config(load_yaml("cora.yaml"), registry);
//   run.result().cycles;
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>

#include "sim/run/config/config.hpp"

namespace wsesim {

class Run {
 public:
  // Checks the config. Of the files that it names, only a preset is opened.
  Run(const Setting& config, const Registry& registry) : config_(read_config(config, registry)) {}

  // Has the kernel build its program, and refuses one that does not fit.
  void load();
  // Runs the program, loading it first if need be, and completes the report.
  void simulate(std::function<void(const Progress&)> on_progress = {});
  // Throws a MismatchError if the result differs from the host reference.
  void require_verified() const;

  const RunConfig& config() const { return config_; }
  const Machine& machine() const { return config_.settings.machine; }
  const Kernel& kernel() const { return *config_.kernel; }
  const Report& report() const { return report_; }
  // These need load().
  const Program& program() const { return *program_; }
  const Setting& resolved_config() const { return resolved_config_; }  // It reproduces the run.
  std::size_t lines_at_load() const { return lines_at_load_; }         // How many of report().lines.
  // These need simulate().
  const Result& result() const { return *result_; }
  std::int64_t cycles() const { return report_.whole_run ? report_.whole_run->cycles : result_->cycles; }
  std::int64_t link_cycles() const { return report_.whole_run ? report_.whole_run->link_cycles : 0; }
  double seconds() const { return static_cast<double>(cycles()) / machine().clock_hz; }
  double simulated_pe_cycles() const { return simulated_pe_cycles_; }  // Over all of its programs.
  double simulate_seconds() const { return simulate_seconds_; }        // Wall time of the engine alone.

  double total_seconds() const;  // Wall time since the config was read.

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
  RunConfig config_;
  Setting resolved_config_;
  Report report_;
  std::size_t lines_at_load_ = 0;
  std::unique_ptr<const Program> program_;
  std::optional<Result> result_;
  double simulated_pe_cycles_ = 0;
  double simulate_seconds_ = 0;
};

// All of the steps, verification included. It writes no result file.
Run run_config(const Setting& config, const Registry& registry);

}  // namespace wsesim
