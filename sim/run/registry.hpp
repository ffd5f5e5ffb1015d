// What a config can name. This room knows no kernel and no engine: the caller brings them.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "sim/run/kernel.hpp"
#include "sim/simulation.hpp"

namespace wsesim {

class Run;

// An engine with its own keys. One object serves one run.
class EngineDriver {
 public:
  virtual ~EngineDriver() = default;

  // Its keys under `run` and `output`. Another engine refuses them.
  virtual void declare(Parameters& /*p*/) {}
  virtual void declare_output(Parameters& /*p*/) {}

  virtual std::unique_ptr<Simulation> open(const Program& program, const EngineOptions& options,
                                           bool is_recorded) = 0;
  // Puts in place the files of the last simulation that was recorded, once that has finished or failed.
  virtual void save() {}
};

struct EngineType {
  std::string name;
  std::string description;
  std::function<std::unique_ptr<EngineDriver>()> make;
};

// An engine that has no keys.
EngineType plain_engine(std::string name, std::string description, Engine engine);

// Adds to the report of any run, from a room that this one cannot see. One object serves one run.
class Extension {
 public:
  virtual ~Extension() = default;

  // Its keys, at the top of the config: p.optional_group("compare", ...).
  virtual void declare(Parameters& /*p*/) {}
  // Called once the kernel has loaded. The place to refuse a run before its time is spent.
  virtual void prepare(const Run& /*run*/) {}
  // Called after the kernel has run, with the report that run.report() also refers to.
  virtual void conclude(const Run& run, Report& report) = 0;
};

struct Registry {
  KernelRegistry kernels;
  std::vector<EngineType> engines;  // The first is the default.
  std::vector<std::function<std::unique_ptr<Extension>()>> extensions;
  AddedPlacements placements;
  // Adds the kernels and placements of a shared library, and returns the hash of its file.
  std::function<std::string(const std::string& path, Registry& to)> add_plugin;
};

}  // namespace wsesim
