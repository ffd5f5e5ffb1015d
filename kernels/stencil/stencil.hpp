// The kernel that runs a stencil written as update expressions. docs/stencils.md is its manual.
#pragma once

#include "kernels/stencil/language/workload.hpp"
#include "sim/run/kernel.hpp"

namespace wsesim {

// Its Kernel::workload() is a `const stencil::Workload*`, with the axes as written.
KernelType stencil_kernel();

}  // namespace wsesim
