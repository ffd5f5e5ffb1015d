#include "kernels/builtin/builtin.hpp"

#include "kernels/csl/runtime/csl_kernel.hpp"
#include "kernels/gnn/gnn.hpp"
#include "kernels/stencil/stencil.hpp"
#include "kernels/traffic/traffic.hpp"

namespace wsesim {

KernelRegistry builtin_kernels() {
  KernelRegistry kernels;
  kernels.push_back(gnn_kernel());
  kernels.push_back(stencil_kernel());
  kernels.push_back(traffic_kernel());
  kernels.push_back(csl::csl_kernel());
  return kernels;
}

}  // namespace wsesim
