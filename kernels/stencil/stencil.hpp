// The kernel that runs a stencil written as update expressions. docs/stencils.md is its manual.
#pragma once

#include "kernels/stencil/language/workload.hpp"
#include "sim/run/kernel.hpp"

namespace wsesim {

KernelType stencil_kernel();

// What a loaded stencil kernel computes, with its axes as written. Null for any other kernel.
const stencil::Workload* stencil_workload(const Kernel& kernel);

}  // namespace wsesim
