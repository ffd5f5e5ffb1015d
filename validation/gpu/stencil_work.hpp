// A stencil of the kernel's language, as work for a GPU.
#pragma once

#include "kernels/stencil/language/workload.hpp"
#include "validation/gpu/workload/workload.hpp"

namespace wsesim::gpu {

// Whether the CUDA program does this very work: one f32 update by + - * and /, with a fixed or zero boundary.
bool can_be_timed(const stencil::Workload& work);
// Of work that can be timed.
StencilWork stencil_work(const stencil::Workload& written);

// Of one step of any stencil. Each sweep over the grid is a launch, and so are the sources and receivers
// together. Scalar code rides with them, and `until` is a round trip to the computer.
Demand stencil_demand(const stencil::Workload& work);

}  // namespace wsesim::gpu
