// Dense products through cuBLASLt, each with the fastest of the algorithms that the library suggests.
#pragma once

#include <cublasLt.h>

#include "validation/gpu/cuda/device.cuh"
#include "validation/gpu/workload/model_plan.hpp"

namespace wsesim::gpu {

inline void check(cublasStatus_t status) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuBLAS: ") + cublasLtGetStatusString(status));
}

// Sums are in f32 in all three.
enum class Arithmetic { F32, Tf32, F16 };

// Where the views of a Dense step start. `bias` may be null.
struct DenseOperands {
  void* out;
  const void* a;
  const void* b;
  const void* bias;
};

Launch tuned_dense(const Step& step, const DenseOperands& operands, Arithmetic arithmetic);

}  // namespace wsesim::gpu
