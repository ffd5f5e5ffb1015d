// The gnn kernel: one aggregation over a graph, or the layers of a model, under a choice of placement.
#pragma once

#include "sim/run/kernel.hpp"

namespace wsesim {

// Its Kernel::workload() is a `const GnnWorkload*`.
KernelType gnn_kernel();

}  // namespace wsesim
