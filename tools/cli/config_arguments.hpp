// The arguments that `run`, `check` and `gpu-export` share: a config, and changes to it.
#pragma once

#include <string>
#include <vector>

#include "sim/core/setting.hpp"
#include "tools/cli/command.hpp"

namespace wsesim {

struct ConfigArguments {
  std::string file;
  std::vector<std::string> overrides;

  void declare(Arguments& arguments);
  Setting load() const;
};

}  // namespace wsesim
