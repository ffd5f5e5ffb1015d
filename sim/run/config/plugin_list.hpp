// The `plugins` key of a config: shared libraries that add kernels and placements.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "sim/run/registry.hpp"

namespace wsesim {

class PluginList {
 public:
  // Reading the key adds each plug-in to `registry`.
  void declare(Parameters& p, Registry& registry);

  // Their paths, by dotted key in the stored config.
  std::map<std::string, std::string> files() const;
  // Names each with its hash, and warns of one that is not the build that the config expects.
  void add_to(Report& report) const;

 private:
  struct Entry {
    std::string file;
    std::string hash;
    std::string expected_hash;  // Empty if the config gives none.
  };

  void read(const Setting& item, Registry& registry);
  Setting stored() const;

  std::vector<Entry> entries_;
};

}  // namespace wsesim
