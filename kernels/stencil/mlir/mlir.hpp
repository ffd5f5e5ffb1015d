// Reads MLIR's stencil dialect into the same Workload as the stencil language. docs/stencil-mlir.md says what
// it takes.
#pragma once

#include "kernels/stencil/language/workload_keys.hpp"

namespace wsesim::stencil {

// `text` is that of keys.mlir. The keys' grid, steps and type take the place of the file's.
Workload read_mlir(std::string_view text, const WorkloadKeys& keys);

}  // namespace wsesim::stencil
