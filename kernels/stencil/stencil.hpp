// The kernel that runs a stencil written as update expressions. docs/stencils.md is its manual.
#pragma once

#include "kernels/stencil/language/workload.hpp"
#include "sim/run/kernel.hpp"

namespace wsesim {

KernelType stencil_kernel();

// What a stencil kernel computes, with its axes as written, loaded or not. Empty for any other kernel.
std::optional<stencil::Workload> stencil_workload(const Kernel& kernel);

}  // namespace wsesim
