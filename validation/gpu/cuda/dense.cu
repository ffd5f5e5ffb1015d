// cuBLAS is column-major, so it is given the transposes: out^T = b^T a^T.
#include <algorithm>
#include <map>
#include <memory>

#include "validation/gpu/cuda/dense.cuh"

namespace wsesim::gpu {
namespace {

constexpr std::size_t kWorkspaceBytes = 64 << 20;
constexpr int kSuggestions = 8;

struct Library {
  Library() { check(cublasLtCreate(&handle)); }

  cublasLtHandle_t handle = nullptr;
  DeviceArray<char> workspace{kWorkspaceBytes};
  std::map<std::vector<std::int64_t>, cublasLtMatmulAlgo_t> fastest;  // By all that describes a product.
};

class Product {
 public:
  Product(Library& library, const Step& step, const DenseOperands& operands, Arithmetic arithmetic)
      : library_(library), operands_(operands) {
    const auto compute = arithmetic == Arithmetic::Tf32 ? CUBLAS_COMPUTE_32F_FAST_TF32 : CUBLAS_COMPUTE_32F;
    check(cublasLtMatmulDescCreate(&description_, compute, CUDA_R_32F));
    const auto set = [&](cublasLtMatmulDescAttributes_t attribute, auto value) {
      check(cublasLtMatmulDescSetAttribute(description_, attribute, &value, sizeof value));
    };
    set(CUBLASLT_MATMUL_DESC_TRANSA, step.transpose_second ? CUBLAS_OP_T : CUBLAS_OP_N);
    set(CUBLASLT_MATMUL_DESC_TRANSB, step.transpose_first ? CUBLAS_OP_T : CUBLAS_OP_N);
    if (operands.bias != nullptr) {
      set(CUBLASLT_MATMUL_DESC_EPILOGUE, step.relu ? CUBLASLT_EPILOGUE_RELU_BIAS : CUBLASLT_EPILOGUE_BIAS);
      set(CUBLASLT_MATMUL_DESC_BIAS_POINTER, operands.bias);
    }
    const cudaDataType type = arithmetic == Arithmetic::F16 ? CUDA_R_16F : CUDA_R_32F;
    for (const auto& [layout, view] : {std::pair{&a_, step.a}, {&b_, step.b}, {&out_, step.out}})
      check(cublasLtMatrixLayoutCreate(layout, type, view.columns, view.rows, view.pitch));
  }
  Product(const Product&) = delete;
  ~Product() {
    for (const cublasLtMatrixLayout_t layout : {a_, b_, out_}) cublasLtMatrixLayoutDestroy(layout);
    cublasLtMatmulDescDestroy(description_);
  }

  void launch(const cublasLtMatmulAlgo_t& algorithm, cudaStream_t stream) const {
    const float one = 1;
    const float zero = 0;
    check(cublasLtMatmul(library_.handle, description_, &one, operands_.b, b_, operands_.a, a_, &zero,
                         operands_.out, out_, operands_.out, out_, &algorithm, library_.workspace.data(),
                         kWorkspaceBytes, stream));
  }

  cublasLtMatmulAlgo_t fastest_algorithm() const {
    cublasLtMatmulPreference_t preference = nullptr;
    check(cublasLtMatmulPreferenceCreate(&preference));
    const auto set = [&](cublasLtMatmulPreferenceAttributes_t attribute, auto value) {
      check(cublasLtMatmulPreferenceSetAttribute(preference, attribute, &value, sizeof value));
    };
    set(CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, kWorkspaceBytes);
    // A long sum that is split must be put together in f32 too.
    set(CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, std::uint32_t{CUBLASLT_REDUCTION_SCHEME_COMPUTE_TYPE});
    for (const auto operand :
         {CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES,
          CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES, CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES})
      set(operand, std::uint32_t{16});
    std::array<cublasLtMatmulHeuristicResult_t, kSuggestions> suggestions{};
    int count = 0;
    check(cublasLtMatmulAlgoGetHeuristic(library_.handle, description_, b_, a_, out_, out_, preference,
                                         kSuggestions, suggestions.data(), &count));
    check(cublasLtMatmulPreferenceDestroy(preference));
    if (count == 0) throw std::runtime_error("cuBLAS has no algorithm for one of the products");
    std::vector<double> seconds;
    for (int k = 0; k < count; ++k)
      seconds.push_back(trial([&](cudaStream_t stream) { launch(suggestions[k].algo, stream); }));
    return suggestions[std::ranges::min_element(seconds) - seconds.begin()].algo;
  }

 private:
  Library& library_;
  DenseOperands operands_;
  cublasLtMatmulDesc_t description_ = nullptr;
  cublasLtMatrixLayout_t a_ = nullptr;
  cublasLtMatrixLayout_t b_ = nullptr;
  cublasLtMatrixLayout_t out_ = nullptr;
};

}  // namespace

Launch tuned_dense(const Step& step, const DenseOperands& operands, Arithmetic arithmetic) {
  static Library library;
  const auto product = std::make_shared<Product>(library, step, operands, arithmetic);
  std::vector<std::int64_t> key{static_cast<int>(arithmetic), step.transpose_first, step.transpose_second,
                                step.bias.rows, step.relu};
  for (const View& view : {step.a, step.b, step.out})
    key.insert(key.end(), {view.rows, view.columns, view.pitch});
  if (!library.fastest.contains(key)) library.fastest.emplace(key, product->fastest_algorithm());
  return [product, algorithm = library.fastest[key]](cudaStream_t stream) {
    product->launch(algorithm, stream);
  };
}

}  // namespace wsesim::gpu
