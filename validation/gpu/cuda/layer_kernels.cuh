// The steps of a model that are neither a dense product nor an aggregation, apart from attention.
#pragma once

#include "validation/gpu/cuda/aggregate_kernel.cuh"

namespace wsesim::gpu {

// Gradients are kept at this multiple, so that they do not vanish in f16.
constexpr float kLossScale = 8192;
// So small that thousands of timed steps leave the values much as they were.
constexpr float kLearningRate = 1e-6F;
constexpr float kAdamEpsilon = 1e-8F;

template <class T>
struct Rows {
  Packet<T>* first;
  int count;
  int packets;
  int pitch;

  __device__ Packet<T>* at(int row, int packet) const {
    return first + static_cast<long long>(row) * pitch + packet;
  }
};

// The threads that share a row: the least power of two that covers its packets, and at most a warp.
inline int lanes_for(int packets) {
  int lanes = 1;
  while (lanes < 32 && lanes < packets) lanes *= 2;
  return lanes;
}

__device__ inline long long thread_index() {
  return blockIdx.x * static_cast<long long>(blockDim.x) + threadIdx.x;
}

// Each of a group's lanes gets the result. Whole warps call it.
template <bool kMax = false>
__device__ float over_lanes(float value, int lanes) {
  for (int apart = lanes / 2; apart > 0; apart /= 2) {
    const float other = __shfl_xor_sync(~0U, value, apart);
    value = kMax ? fmaxf(value, other) : value + other;
  }
  return value;
}

// A thread of a kernel that sums columns: it has one packet of every few rows.
struct ColumnWalk {
  int lanes;
  int packet;
  int first_row;
  int row_stride;

  __device__ explicit ColumnWalk(int group_lanes)
      : lanes(group_lanes),
        packet(blockIdx.y * lanes + threadIdx.x % lanes),
        first_row(thread_index() / lanes),
        row_stride(gridDim.x * kBlockThreads / lanes) {}

  // The whole block calls it.
  template <class T>
  __device__ void add_to(float* totals, int packets, Accumulator<T, false> sum) const {
    __syncthreads();
    combine_groups(sum, lanes, kBlockThreads);
    if (threadIdx.x >= lanes || packet >= packets) return;
    for (int v = 0; v < Packet<T>::kValues; ++v)
      atomicAdd(totals + packet * Packet<T>::kValues + v, sum.values[v]);
  }
};

template <class T>
__global__ void gather_rows(Rows<T> x, const unsigned* vertex, Rows<T> out) {
  const int row = thread_index() / out.packets;
  const int packet = thread_index() % out.packets;
  if (row < out.count) save(out.at(row, packet), load(x.at(vertex[row], packet)));
}

// y has no rows if there is no ReLU.
template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    bias_gradient(Rows<T> dy, Rows<T> y, int lanes, float* gradient) {
  const ColumnWalk walk(lanes);
  Accumulator<T, false> sum;
  for (int row = walk.first_row; row < dy.count && walk.packet < dy.packets; row += walk.row_stride) {
    Packet<T> terms = load(dy.at(row, walk.packet));
    if (y.count > 0) {
      const Packet<T> outputs = load(y.at(row, walk.packet));
      for (int v = 0; v < Packet<T>::kValues; ++v) terms.values[v] = outputs[v] > 0 ? terms.values[v] : T{};
      save(dy.at(row, walk.packet), terms);
    }
    for (int v = 0; v < Packet<T>::kValues; ++v) sum.take(v, terms[v]);
  }
  walk.add_to(gradient, dy.packets, sum);
}

struct Progress {
  double loss;  // Summed over the steps.
  int steps;
};

template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    cross_entropy(Rows<T> y, int classes, int lanes, const int* labels, Rows<T> dy, Progress* progress) {
  constexpr int kValues = Packet<T>::kValues;
  Accumulator<T, false> loss;
  const int rows_at_once = kBlockThreads / lanes;
  for (int first = blockIdx.x * rows_at_once; first < y.count; first += gridDim.x * rows_at_once) {
    const int row = first + threadIdx.x / lanes;
    const auto each_packet = [&](auto use) {
      for (int packet = threadIdx.x % lanes; packet < y.packets && row < y.count; packet += lanes) {
        const Packet<T> scores = load(y.at(row, packet));
        float values[kValues];
        for (int v = 0; v < kValues; ++v) values[v] = packet * kValues + v < classes ? scores[v] : -INFINITY;
        use(packet, values);
      }
    };
    float most = -INFINITY;
    each_packet([&](int, const float* scores) {
      for (int v = 0; v < kValues; ++v) most = fmaxf(most, scores[v]);
    });
    most = over_lanes<true>(most, lanes);
    float total = 0;
    each_packet([&](int, const float* scores) {
      for (int v = 0; v < kValues; ++v) total += __expf(scores[v] - most);
    });
    const float log_total = most + __logf(over_lanes(total, lanes));
    const float scale = kLossScale / y.count;
    each_packet([&](int packet, const float* scores) {
      Packet<T> gradient;
      for (int v = 0; v < kValues; ++v) {
        const bool is_label = packet * kValues + v == labels[row];
        if (is_label) loss.take(0, log_total - scores[v]);
        gradient.values[v] = static_cast<T>(scale * (__expf(scores[v] - log_total) - (is_label ? 1 : 0)));
      }
      save(dy.at(row, packet), gradient);
    });
  }
  combine_groups(loss, 1, kBlockThreads);
  if (threadIdx.x == 0) atomicAdd(&progress->loss, static_cast<double>(loss.values[0]) / y.count);
  if (thread_index() == 0) ++progress->steps;
}

// All of a model's parameters: the matrices, and after them the vectors.
template <class T>
struct Trainable {
  long long matrix_values;
  long long values;
  T* working;
  float* exact;
  const T* matrix_gradients;
  float* vector_gradients;  // Each step leaves them at 0.
  float2* moments;          // Adam's. Null for SGD.
};

// Both optimisers are PyTorch's, with its defaults.
template <class T>
__global__ void update(Trainable<T> p, const Progress* progress) {
  const long long k = thread_index();
  if (k >= p.values) return;
  float step = 1 / kLossScale;
  if (k < p.matrix_values) {
    step *= static_cast<float>(p.matrix_gradients[k]);
  } else {
    step *= p.vector_gradients[k - p.matrix_values];
    p.vector_gradients[k - p.matrix_values] = 0;
  }
  if (p.moments != nullptr) {
    const float2 before = p.moments[k];
    const float2 now{0.9F * before.x + 0.1F * step, 0.999F * before.y + 0.001F * step * step};
    p.moments[k] = now;
    const auto steps = static_cast<float>(progress->steps);
    step = now.x / (1 - __powf(0.9F, steps)) / (sqrtf(now.y / (1 - __powf(0.999F, steps))) + kAdamEpsilon);
  }
  p.working[k] = static_cast<T>(p.exact[k] -= kLearningRate * step);
}

}  // namespace wsesim::gpu
