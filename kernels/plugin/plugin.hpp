// The one header that a plug-in needs. Exactly one of its source files says what it offers:
//
//   WSESIM_PLUGIN(plugin) {
//     plugin.add_kernel<Ring>("ring", "Sums neighbours while x goes round a ring.");
//     plugin.add_placement<Snake>("snake", "Deals vertices back and forth.");
//   }
#pragma once

#include "kernels/collectives/all_gather.hpp"
#include "kernels/collectives/broadcast.hpp"
#include "kernels/collectives/chain.hpp"
#include "kernels/collectives/reduce_scatter.hpp"
#include "kernels/placement/strategy.hpp"
#include "kernels/plugin/graph_kernel.hpp"
#include "kernels/plugin/stamp.hpp"
#include "sim/core/error.hpp"
#include "sim/core/random.hpp"
#include "sim/run/kernel.hpp"

namespace wsesim {

struct Plugin {
  KernelRegistry kernels;
  AddedPlacements placements;

  // A name is made of a-z, 0-9, _ and -.
  template <std::derived_from<Kernel> T>
  void add_kernel(std::string name, std::string description) {
    kernels.push_back({std::move(name), std::move(description), [] { return std::make_unique<T>(); }});
  }
  template <std::derived_from<PlacementStrategy> T>
  void add_placement(std::string name, std::string description) {
    placements.push_back({std::move(name), std::move(description), [] { return std::make_shared<T>(); }});
  }
};

}  // namespace wsesim

#define WSESIM_PLUGIN(plugin)                                                  \
  extern "C" [[gnu::visibility("default")]] const char wsesim_plugin_stamp[] = \
      WSESIM_STAMP_PREFIX WSESIM_STAMP;                                        \
  extern "C" [[gnu::visibility("default")]] void wsesim_plugin(::wsesim::Plugin& plugin)
