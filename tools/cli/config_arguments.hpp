// The arguments that `run` and `check` share: a config, and changes to it.
#pragma once

#include <string>
#include <vector>

#include "sim/core/setting.hpp"
#include "sim/run/config.hpp"
#include "tools/cli/command.hpp"

namespace wsesim {

struct ConfigArguments {
  std::string file;
  std::vector<std::string> overrides;

  void declare(Arguments& arguments);
  Setting load() const;
  // Refuses an `output` that is the config, or a file that it reads.
  void protect_inputs(const RunConfig& config, const std::string& output) const;
};

}  // namespace wsesim
