// The built-in strategies. A new one is a file in this folder, and is listed here.
#pragma once

#include "kernels/placement/strategy.hpp"
#include "sim/run/kernel.hpp"

namespace wsesim {

PlacementType contiguous_strategy();
PlacementType cyclic_strategy();
PlacementType random_strategy();
PlacementType balanced_strategy();
PlacementType rcm_strategy();
PlacementType metis_strategy();
PlacementType anneal_strategy();
PlacementType file_strategy();

inline std::vector<PlacementType> builtin_strategies() {
  return {contiguous_strategy(), cyclic_strategy(), random_strategy(), balanced_strategy(),
          rcm_strategy(),        metis_strategy(),  anneal_strategy(), file_strategy()};
}

}  // namespace wsesim
