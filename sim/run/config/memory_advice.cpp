#include "sim/run/config/memory_advice.hpp"

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/setting_edits.hpp"

namespace wsesim {

std::string memory_advice(RunConfig& config) {
  const Setting keys = store_config(config);
  std::vector<std::string> ways;
  if (config.settings.store_values) ways.emplace_back("output.values: false");
  if (config.settings.numerics) ways.emplace_back("run.numerics: false");
  if (config.engine_name != "fast") ways.emplace_back("run.engine: fast");
  if (config.threads > 1) ways.emplace_back("fewer run.threads");
  std::vector<std::string> sizes{"machine.mesh"};
  for (const char* key : {"kernel.graph", "kernel.features", "kernel.sampling.batch", "kernel.grid"}) {
    if (find_dotted(keys, key) != nullptr) sizes.emplace_back(key);
  }
  if (config.timeline.wanted) sizes.emplace_back("output.timeline");
  ways.push_back("a smaller " + join(sizes, " or "));
  return "Each of these needs less: " + join(ways, "; ");
}

}  // namespace wsesim
