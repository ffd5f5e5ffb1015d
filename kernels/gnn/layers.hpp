// The gnn kernel as it ships: one aggregation, and on top of that layers, sampling and data from the host.
#pragma once

#include "sim/run/kernel.hpp"

namespace wsesim {

KernelType gnn_kernel_with_layers();

}  // namespace wsesim
