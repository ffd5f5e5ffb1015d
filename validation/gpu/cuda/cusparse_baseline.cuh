// Aggregation through cusparseSpMM, with the fastest of its CSR algorithms. Preprocessing is not timed.
#pragma once

#include <cusparse.h>

#include <memory>

#include "validation/gpu/cuda/aggregation_problem.cuh"

namespace wsesim::gpu {

inline void check(cusparseStatus_t status) {
  if (status == CUSPARSE_STATUS_SUCCESS) return;
  throw std::runtime_error(std::string("cuSPARSE: ") + cusparseGetErrorString(status));
}

template <class T>
std::optional<Timed> time_cusparse(AggregationProblem<T>& problem) {
  if (problem.is_max()) return std::nullopt;  // cusparseSpMM only adds.
  constexpr cudaDataType kType = std::is_same_v<T, __half> ? CUDA_R_16F : CUDA_R_32F;
  constexpr cusparseOperation_t kAsIs = CUSPARSE_OPERATION_NON_TRANSPOSE;
  const Graph& graph = problem.graph;
  const std::int64_t rows = graph.vertices;
  const DeviceArray<int> row_start(std::vector<int>(graph.row_start.begin(), graph.row_start.end()));
  const DeviceArray<T> values(problem.template coefficients<T>(true));
  const float one = 1;
  const float zero = 0;

  cusparseHandle_t handle = nullptr;
  cusparseDnMatDescr_t x = nullptr;
  cusparseDnMatDescr_t y = nullptr;
  check(cusparseCreate(&handle));
  const int features = problem.work.features;
  check(cusparseCreateDnMat(&x, rows, features, problem.pitch, problem.x.data(), kType, CUSPARSE_ORDER_ROW));
  check(cusparseCreateDnMat(&y, rows, features, problem.pitch, problem.y.data(), kType, CUSPARSE_ORDER_ROW));

  std::optional<Timed> best;
  for (const auto& [algorithm, name] :
       {std::pair{CUSPARSE_SPMM_CSR_ALG2, "CSR_ALG2"}, std::pair{CUSPARSE_SPMM_CSR_ALG3, "CSR_ALG3"},
        std::pair{CUSPARSE_SPMM_CSR_ALG1, "CSR_ALG1"}}) {
    cusparseSpMatDescr_t a = nullptr;
    check(cusparseCreateCsr(&a, rows, rows, graph.entries(), row_start.data(), problem.matrix.sources.data(),
                            values.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                            kType));
    const auto call = [&, algorithm = algorithm](auto function, auto* last) {
      return function(handle, kAsIs, kAsIs, &one, a, x, &zero, y, CUDA_R_32F, algorithm, last);
    };
    std::size_t bytes = 0;
    check(cusparseSetStream(handle, nullptr));
    const cusparseStatus_t status = call(cusparseSpMM_bufferSize, &bytes);
    if (status != CUSPARSE_STATUS_NOT_SUPPORTED) {
      check(status);
      const DeviceArray<char> buffer(bytes);
      check(call(cusparseSpMM_preprocess, buffer.data()));
      const Launch launch = [&](cudaStream_t stream) {
        check(cusparseSetStream(handle, stream));
        check(call(cusparseSpMM, buffer.data()));
      };
      if (!best || trial(launch) < best->timing.seconds * 1.1) {
        problem.verify(launch, std::string("cuSPARSE ") + name);
        const Timing timing = measure(launch);
        if (!best || timing.seconds < best->timing.seconds) best = {timing, name};
      }
    }
    check(cusparseDestroySpMat(a));
  }
  check(cusparseDestroyDnMat(y));
  check(cusparseDestroyDnMat(x));
  check(cusparseDestroy(handle));
  return best;
}

}  // namespace wsesim::gpu
