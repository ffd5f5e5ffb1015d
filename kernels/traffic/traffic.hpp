#pragma once

#include "sim/run/kernel.hpp"

namespace wsesim {

// Synthetic traffic, for measuring the fabric and the simulator.
KernelType traffic_kernel();

}  // namespace wsesim
