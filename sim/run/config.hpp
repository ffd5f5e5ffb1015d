// A run's config, read and checked: the machine, and the kernel, engine and extensions with their keys set.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/run/registry.hpp"

namespace wsesim {

struct RunConfig {
  std::string preset;  // The built-in one that the machine starts from.
  RunSettings settings;
  std::string kernel_name;
  std::string engine_name;
  int threads = 0;
  std::int64_t max_cycles = EngineOptions{}.max_cycles;
  std::string data = "resident";
  std::string output_file;

  std::unique_ptr<Kernel> kernel;
  std::unique_ptr<EngineDriver> engine;
  std::vector<std::unique_ptr<Extension>> extensions;

  Setting stored_machine;
  std::vector<std::string> input_files;  // Every file that the keys name, but for those under `output`.
};

RunConfig read_config(const Setting& config, const Registry& registry);

// Every key with its present value, but for `output.file`: repeating a run should not replace its result.
Setting store_config(RunConfig& config);

}  // namespace wsesim
