// It runs on the card too, since a large model takes tens of passes.
#include <cublas_v2.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "validation/gpu/cuda/dense.cuh"
#include "validation/gpu/cuda/model_reference.cuh"

namespace wsesim::gpu {
namespace {

constexpr int kDirections = 2;  // For each parameter.
constexpr double kNudge = 1e-8;

template <class Body>
__global__ void each_index(long long count, Body body) {
  const long long index = blockIdx.x * static_cast<long long>(blockDim.x) + threadIdx.x;
  if (index < count) body(index);
}

template <class Body>
void in_parallel(long long count, Body body) {
  each_index<<<blocks_for(count, 128), 128>>>(count, body);
}

// Both are row-major.
void multiply(const double* h, long long rows, int in, const std::vector<double>& matrix, double* out) {
  static const cublasHandle_t handle = [] {
    cublasHandle_t created = nullptr;
    check(cublasCreate(&created));
    return created;
  }();
  const DeviceArray<double> weights(matrix);
  const int width = static_cast<int>(matrix.size() / in);
  const double one = 1;
  const double zero = 0;
  check(cublasDgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, width, rows, in, &one, weights.data(), width, h, in,
                    &zero, out, width));
  check(cudaDeviceSynchronize());
}

void fill_x(const ModelInputs& inputs, double* x) {
  const DeviceArray<std::uint32_t> vertices(inputs.graphs.vertices());
  const std::uint32_t* vertex = vertices.data();
  const int features = inputs.work.features;
  const double density = inputs.work.density;
  in_parallel(static_cast<long long>(inputs.extent.nodes[0]) * features, [=] __device__(long long k) {
    x[k] = x_at(vertex[k / features], k % features, features, density);
  });
  check(cudaDeviceSynchronize());
}

// z and `scores` are scratch, each as large as the transformed input or the scores of any layer.
void run_layer(const ModelInputs& inputs, int index, const ParameterValues& p, const double* h, double* z,
               double2* scores, double* y) {
  const LayerWork layer = inputs.work.layers[index];
  const SparseMatrix& matrix = inputs.graphs.adjacency(inputs.work, inputs.extent, index);
  const auto nodes = static_cast<long long>(inputs.extent.nodes[index]);
  const long long rows = matrix.graph.vertices;
  const int in = inputs.work.width_into(index);
  const int width = layer.width();
  multiply(h, nodes, in, p.of[ParameterValues::Weight], z);
  if (layer.kind == LayerKind::Sage) multiply(h, rows, in, p.of[ParameterValues::SelfWeight], y);

  const DeviceArray<double> attention_array(p.of[ParameterValues::AttentionVectors]);
  const DeviceArray<double> bias_array(p.of[ParameterValues::Bias]);
  const double* attention = attention_array.data();
  const double* bias = bias_array.data();
  const bool attends = layer.kind == LayerKind::Gat;
  if (attends) {
    in_parallel(nodes * layer.heads, [=] __device__(long long k) {
      scores[k] = {0, 0};
      for (int feature = 0; feature < layer.out; ++feature) {
        const int column = k % layer.heads * layer.out + feature;
        scores[k].x += z[k * layer.out + feature] * attention[column];
        scores[k].y += z[k * layer.out + feature] * attention[width + column];
      }
    });
  }
  const int* start = matrix.start.data();
  const VertexId* sources = matrix.device.sources.data();
  const float* weights = matrix.weights.data();
  in_parallel(rows * width, [=] __device__(long long k) {
    const long long row = k / width;
    const int column = k % width;
    double sum = 0;
    double total = 0;
#pragma unroll 8
    for (int entry = start[row]; entry < start[row + 1]; ++entry) {
      const long long source = index_of(sources[entry]);
      double weight = weights[entry];
      if (attends) {
        const int head = column / layer.out;
        const double score = scores[row * layer.heads + head].x + scores[source * layer.heads + head].y;
        weight = exp(score > 0 ? score : 0.2 * score);
      }
      sum += weight * z[source * width + column];
      total += weight;
    }
    const double value =
        (attends ? sum / total : sum) + (layer.kind == LayerKind::Sage ? y[k] : 0) + bias[column];
    y[k] = layer.relu ? fmax(value, 0.0) : value;
  });
  check(cudaDeviceSynchronize());
}

std::vector<double> losses_of(const ModelInputs& inputs, const double* y) {
  const DeviceArray<int> label_array(inputs.labels);
  const DeviceArray<double> loss_array(inputs.labels.size());
  const int* labels = label_array.data();
  double* losses = loss_array.data();
  const int classes = inputs.work.layers.back().width();
  in_parallel(inputs.labels.size(), [=] __device__(long long row) {
    double total = 0;
    for (int k = 0; k < classes; ++k) total += exp(y[row * classes + k] - y[row * classes + labels[row]]);
    losses[row] = log(total);
  });
  return loss_array.read(0, inputs.labels.size());
}

double norm(const std::vector<double>& values) {
  double sum = 0;
  for (const double value : values) sum += value * value;
  return std::sqrt(sum);
}

}  // namespace

ModelReference::ModelReference(const ModelInputs& inputs) {
  const ModelWork& work = inputs.work;
  const auto nodes = [&](int layer) { return static_cast<std::size_t>(inputs.extent.nodes[layer]); };
  std::deque<DeviceArray<double>> h;
  std::size_t most_values = 0;
  std::size_t most_scores = 0;
  for (int layer = 0; layer <= work.depth(); ++layer) h.emplace_back(nodes(layer) * work.width_into(layer));
  for (int layer = 0; layer < work.depth(); ++layer) {
    most_values = std::max(most_values, nodes(layer) * work.layers[layer].width());
    most_scores = std::max(most_scores, nodes(layer) * work.layers[layer].heads);
  }
  const DeviceArray<double> z(most_values);
  const DeviceArray<double2> scores(most_scores);
  const auto losses_from = [&](int first, const ParameterValues& its_own) {
    for (int layer = first; layer < work.depth(); ++layer) {
      run_layer(inputs, layer, layer == first ? its_own : inputs.parameters[layer], h[layer].data(), z.data(),
                scores.data(), h[layer + 1].data());
    }
    return losses_of(inputs, h.back().data());
  };
  fill_x(inputs, h[0].data());
  const std::vector<double> losses = losses_from(0, inputs.parameters[0]);
  y_ = h.back().read(0, losses.size() * work.layers.back().width());
  for (const double loss : losses) loss_ += loss / losses.size();

  // From the last layer back, so that the inputs of the one that is nudged are still the true ones.
  for (int layer = work.depth() - 1; layer >= 0 && work.pass != Pass::Forward; --layer) {
    for (int k = 0; k < ParameterValues::kCount * kDirections; ++k) {
      Slope slope{layer, k / kDirections, Random(4, slopes_.size()), 0};
      if (inputs.parameters[layer].of[slope.which].empty()) continue;
      ParameterValues nudged = inputs.parameters[layer];
      std::vector<double>& values = nudged.of[slope.which];
      for (std::size_t v = 0; v < values.size(); ++v) values[v] += kNudge * slope.direction.noise_at(v);
      const std::vector<double> changed = losses_from(layer, nudged);
      for (std::size_t row = 0; row < losses.size(); ++row)
        slope.value += (changed[row] - losses[row]) / kNudge / losses.size();
      slopes_.push_back(slope);
    }
  }
}

double ModelReference::output_error(const std::vector<double>& y) const {
  std::vector<double> difference = y_;
  for (std::size_t k = 0; k < difference.size(); ++k) difference[k] -= y.at(k);
  return norm(difference) / norm(y_);
}

// A direction's values have a mean square of 1/3. The gradient of attention can be tiny or 0, since a softmax
// ignores what all scores share, so a hundredth of the norm of the layer's weights' is the least that counts.
double ModelReference::gradient_error(const std::vector<ParameterValues>& gradients) const {
  double worst = 0;
  for (std::size_t first = 0; first < slopes_.size(); first += kDirections) {
    const ParameterValues& layer = gradients[slopes_[first].layer];
    const std::vector<double>& gradient = layer.of[slopes_[first].which];
    std::vector<double> misses;
    for (const Slope& slope : std::span(slopes_).subspan(first, kDirections)) {
      double& miss = misses.emplace_back(slope.value);
      for (std::size_t k = 0; k < gradient.size(); ++k) miss -= gradient[k] * slope.direction.noise_at(k);
    }
    const double size = std::max(norm(gradient), norm(layer.of[ParameterValues::Weight]) / 100);
    const double error = norm(misses) * std::sqrt(3.0 / kDirections) / size;
    if (std::isnan(error)) return error;
    worst = std::max(worst, error);
  }
  return worst;
}

}  // namespace wsesim::gpu
