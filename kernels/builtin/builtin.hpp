// The one list of the kernels that ship.
#pragma once

#include "sim/run/kernel.hpp"

namespace wsesim {

KernelRegistry builtin_kernels();

}  // namespace wsesim
