// The fewest operations in which any schedule can do a step.
#pragma once

#include "kernels/stencil/language/workload.hpp"

namespace wsesim::stencil {

// A schedule may merge like terms, drop those that cancel, share coefficients, and compute a subexpression
// once for all the offsets at which it is used.
std::int64_t least_operations(const Workload& work);

}  // namespace wsesim::stencil
