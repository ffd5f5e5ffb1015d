// The `gpu` keys of a run's config, which put a GPU's time for the same work beside the wafer's.
#pragma once

#include "sim/run/registry.hpp"

namespace wsesim::gpu {

std::unique_ptr<Extension> make_comparison();

}  // namespace wsesim::gpu
