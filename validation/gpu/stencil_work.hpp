// A stencil of the kernel's language, as work for a GPU.
#pragma once

#include "kernels/stencil/language/workload.hpp"
#include "validation/gpu/workload/workload.hpp"

namespace wsesim::gpu {

// The precision and a periodic boundary are lost: see can_be_timed().
StencilWork stencil_work(const stencil::Workload& written);

// Whether the CUDA program does this very work.
inline bool can_be_timed(const stencil::Workload& work) {
  return work.precision == stencil::Precision::F32 && work.boundary != stencil::Boundary::Periodic;
}

}  // namespace wsesim::gpu
