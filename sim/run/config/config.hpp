// A run's config, read and checked: the machine, and the kernel, engine and extensions with their keys set.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/run/config/plugin_list.hpp"
#include "sim/run/config/run_files.hpp"
#include "sim/run/config/stored_record.hpp"
#include "sim/run/output/timeline_file.hpp"
#include "sim/run/registry.hpp"

namespace wsesim {

class RunConfig {
 public:
  // With every key at its default, and no kernel.
  explicit RunConfig(Registry registry);

  void declare(Parameters& p);
  EngineDriver& engine() const;

  PluginList plugins;
  RunSettings settings;
  std::string kernel_name;
  std::string engine_name;
  int threads = 0;
  std::int64_t max_cycles = EngineOptions{}.max_cycles;
  std::string output_file;
  Recording timeline;

  std::unique_ptr<Kernel> kernel;
  std::vector<std::unique_ptr<Extension>> extensions;

  RunFiles files;
  StoredRecord stored;

 private:
  void declare_kernel(Parameters& p);
  void declare_run(Parameters& p);
  void declare_output(Parameters& p);
  void declare_engines(Parameters& p, void (EngineDriver::*declare_keys)(Parameters&));

  Registry registry_;
  std::vector<std::unique_ptr<EngineDriver>> engines_;  // As in the registry.
};

RunConfig read_config(const Setting& settings, const Registry& registry);

// Every key with its present value, but for those that name outputs: repeating a run should replace no file.
Setting store_config(RunConfig& config);

}  // namespace wsesim
