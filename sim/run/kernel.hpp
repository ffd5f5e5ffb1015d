// A kernel turns its part of a config into a program, and judges the result. One object serves one run.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/parameters.hpp"
#include "sim/program.hpp"
#include "sim/result.hpp"
#include "sim/run/report.hpp"

namespace wsesim {

// Where a run's inputs start and its outputs end.
enum class DataHome { Resident, Host };

struct RunSettings {
  Machine machine;
  std::uint64_t seed = 1;
  bool numerics = true;
  bool store_values = false;  // output.values
  DataHome data = DataHome::Resident;
};

// Runs a program on the run's engine.
using Simulator = std::function<Result(const Program& program, bool numerics)>;

class PlacementStrategy;  // In kernels/placement/, which this room cannot see.

struct PlacementType {
  std::string name;
  std::string description;
  std::function<std::shared_ptr<PlacementStrategy>()> make;
};

// Those that plug-ins add. A kernel hands them on to PlacementConfig::declare().
using AddedPlacements = std::vector<PlacementType>;

class Kernel {
 public:
  virtual ~Kernel() = default;

  // Its keys under `kernel`, `placement` and `output`. They are stored after load(), with each `auto`
  // resolved.
  virtual void declare(Parameters& p) = 0;
  virtual void declare_placement(Parameters& /*p*/, const AddedPlacements& /*added*/) {}
  virtual void declare_output(Parameters& /*p*/) {}
  // Whether it times `run.data: host`. A config that asks for that is refused otherwise.
  virtual bool times_host_link() const { return false; }

  // Reads the inputs, places them and builds the program. It reports all that is known without simulating.
  virtual Program load(const RunSettings& settings, Report& report) = 0;
  // Called before that program runs, for a job with others whose results the run does not keep, such as
  // copies over the host link. conclude() accounts for them in Report::whole_run.
  virtual void run_others(const RunSettings& /*settings*/, const Simulator& /*simulate*/) {}
  // Called with each result. A kernel that needs another program run, from cycle 0 and fresh memory, returns
  // it. The run keeps only the last program and its result. If those are not the whole job, say so in
  // Report::whole_run.
  virtual std::optional<Program> next_program(const Result& /*last*/) { return std::nullopt; }
  // Verifies the result, if the run has numerics, and adds the kernel's own figures and datasets.
  virtual void conclude(const RunSettings& settings, const Result& result, Report& report) = 0;
};

struct KernelType {
  std::string name;
  std::string description;
  std::function<std::unique_ptr<Kernel>()> make;
};

using KernelRegistry = std::vector<KernelType>;

}  // namespace wsesim
