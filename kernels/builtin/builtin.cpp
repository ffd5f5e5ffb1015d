#include "kernels/builtin/builtin.hpp"

namespace wsesim {

KernelRegistry builtin_kernels() {
  KernelRegistry kernels;
  return kernels;
}

}  // namespace wsesim
