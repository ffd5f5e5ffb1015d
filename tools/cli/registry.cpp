// Where the command brings together what the rooms offer.
#include "kernels/builtin/builtin.hpp"
#include "kernels/plugin/loader.hpp"
#include "sim/fast/engine.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/systemc_driver.hpp"
#include "validation/accuracy.hpp"
#include "validation/gpu/comparison.hpp"

namespace wsesim {

Registry builtin_registry() {
  Registry registry{.kernels = builtin_kernels(), .add_plugin = PluginLoader()};
  registry.engines.push_back(plain_engine("fast", "Steps 256 PEs at a time, on several threads.", open_fast));
  registry.engines.push_back(systemc_engine());
  registry.extensions.emplace_back(validation::make_accuracy_extension);
  registry.extensions.emplace_back(gpu::make_comparison);
  return registry;
}

}  // namespace wsesim
