// What a model is run on: seeded x, labels and parameters, and each layer's sparse matrix. The values are the
// CUDA program's own, since a GPU's time does not depend on them. f16 holds x and the parameters exactly.
#pragma once

#include <cuda_fp16.h>

#include <map>
#include <memory>

#include "validation/gpu/cuda/aggregator.cuh"
#include "validation/gpu/workload/model_work.hpp"

namespace wsesim::gpu {

__host__ __device__ inline float x_at(std::uint64_t vertex, int feature, int features, double density) {
  const std::uint64_t index = vertex * features + feature;
  if (density < 1 && Random(2).noise_at(index) >= 2 * density - 1) return 0;
  return __half2float(__float2half(Random(1).noise_at(index)));
}

// A matrix with its coefficients in graph.weights, in all the forms that the kernels read.
struct SparseMatrix {
  explicit SparseMatrix(Graph of, const std::vector<int>& mirrored = {});

  Graph graph;
  DeviceGraph device;
  DeviceArray<float> weights;
  DeviceArray<int> start;
  DeviceArray<int> longest_first;
  DeviceArray<int> row_of;  // Each entry's.
  DeviceArray<int> mirror;  // Of a transpose: the entry that each came from.
};

class ModelGraphs {
 public:
  ModelGraphs(const Graph& graph, const Sample& sample);

  // Each node's row of x.
  const std::vector<std::uint32_t>& vertices() const { return vertices_; }
  // Whether a layer's aggregation has to read its coefficients, and cannot get by with a row's length.
  bool needs_weights(const ModelWork& work, int layer, bool transposed) const;
  // A gat layer's has the entries only: it computes its own coefficients.
  SparseMatrix& adjacency(const ModelWork& work, const Extent& extent, int layer, bool transposed = false);
  SparseMatrix& sparse_x(const ModelWork& work, bool transposed);

 private:
  SparseMatrix& kept(const std::string& key, bool transposed, std::uint32_t columns,
                     const std::function<Graph()>& make);

  const Graph& graph_;
  std::vector<std::uint32_t> vertices_;
  std::map<std::string, std::unique_ptr<SparseMatrix>> matrices_;
};

// Row-major, with no padding. One that a layer does not have is empty.
struct ParameterValues {
  enum Which { Weight, SelfWeight, Bias, AttentionVectors, kCount };
  std::array<std::vector<double>, kCount> of;
};

struct ModelInputs {
  ModelInputs(ModelGraphs& all_graphs, const ModelWork& model, const Extent& sizes);

  ModelGraphs& graphs;
  const ModelWork& work;
  const Extent& extent;
  std::vector<ParameterValues> parameters;  // By layer.
  std::vector<int> labels;
};

}  // namespace wsesim::gpu
