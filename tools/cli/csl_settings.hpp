// The options of `wsesim csl`. They reach each `wsesim serve` below it through the environment.
#pragma once

#include <string>
#include <vector>

#include "sim/core/setting.hpp"

namespace wsesim {

struct CslSettings {
  static constexpr const char* kVariable = "WSESIM_CSL_SETTINGS";

  std::string folder;  // What their paths are relative to.
  std::vector<std::string> overrides;
  std::string output;

  static CslSettings from_environment();
  std::string as_text() const;

  // The config of a run with these keys of the kernel `csl`. Its preset follows their `arch`.
  Setting config_for(Setting kernel) const;
};

}  // namespace wsesim
