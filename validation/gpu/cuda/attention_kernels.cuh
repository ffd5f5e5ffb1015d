// The coefficients of a gat layer, and their gradient. With z the transformed input, an entry (i, j) of a
// head scores LeakyReLU(s_i + t_j), where s = z . a_destination and t = z . a_source. A softmax over a row's
// scores gives its coefficients.
#pragma once

#include "validation/gpu/cuda/layer_kernels.cuh"

namespace wsesim::gpu {

constexpr float kLeak = 0.2F;
constexpr int kTeamLanes = 8;
constexpr int kHubEntries = 128;

// Each head of a row has a team: a whole block if the row has more than kHubEntries, and else kTeamLanes.
struct TeamRows {
  const int* longest_first;
  const int* start;
  const int* sources;
  int rows;
  int hubs;

  unsigned blocks(int heads) const {
    return hubs * heads +
           ((rows - hubs) * static_cast<long long>(heads) * kTeamLanes + kBlockThreads - 1) / kBlockThreads;
  }
};

struct Team {
  int heads;
  int head = 0;
  int size = kBlockThreads;
  int member = threadIdx.x;
  int row = -1;  // For the threads that are left over.
  int begin = 0;
  int end = 0;

  __device__ Team(const TeamRows& of, int all_heads) : heads(all_heads) {
    long long index = blockIdx.x;
    if (index >= of.hubs * heads) {
      size = kTeamLanes;
      member %= kTeamLanes;
      index = of.hubs * heads +
              (thread_index() - static_cast<long long>(of.hubs) * heads * kBlockThreads) / kTeamLanes;
    }
    if (index / heads >= of.rows) return;
    head = index % heads;
    row = of.longest_first[index / heads];
    begin = of.start[row] + member;
    end = of.start[row + 1];
  }

  // Its place in an array that has a value for each head of each node or entry.
  __device__ long long at(int item) const { return static_cast<long long>(item) * heads + head; }

  // Every member gets it. The whole block calls it.
  template <bool kMax = false>
  __device__ float combined(float value) const {
    if (size == kTeamLanes) return over_lanes<kMax>(value, kTeamLanes);
    __shared__ float of_warp[kBlockThreads / 32];
    value = over_lanes<kMax>(value, 32);
    __syncthreads();
    if (member % 32 == 0) of_warp[member / 32] = value;
    __syncthreads();
    return over_lanes<kMax>(of_warp[member % (kBlockThreads / 32)], kBlockThreads / 32);
  }
};

struct Attention {
  int heads;
  int lanes;  // That share one head of a row of z.
  TeamRows rows;
  TeamRows columns;   // Of the transpose.
  const int* row_of;  // Each entry's.
  const int* mirror;  // For each entry of the transpose, the entry that it came from.
  float2* scores;     // s and t, by node and head.
  float2* score_gradients;
  float* coefficients;  // By entry and head.
  float* transposed_coefficients;
  float* entry_gradients;
};

// Of one head of two rows. Whole warps call it, and those lanes that do not work get 0.
template <class T>
__device__ float head_product(const Attention& a, int packets, bool works, int head, const Packet<T>* left,
                              const Packet<T>* right) {
  const int each = packets / a.heads;
  float sum = 0;
  for (int k = head * each + threadIdx.x % a.lanes; works && k < (head + 1) * each; k += a.lanes) {
    const Packet<T> x = load(left + k);
    const Packet<T> y = load(right + k);
    for (int v = 0; v < Packet<T>::kValues; ++v) sum += x[v] * y[v];
  }
  return over_lanes(sum, a.lanes);
}

template <class T>
__global__ void node_scores(Attention a, Rows<T> z, Rows<T> vectors) {
  const long long index = thread_index() / a.lanes;
  const int node = index / a.heads;
  const bool works = node < z.count;
  const float s = head_product(a, z.packets, works, index % a.heads, z.at(node, 0), vectors.at(0, 0));
  const float t = head_product(a, z.packets, works, index % a.heads, z.at(node, 0), vectors.at(1, 0));
  if (works && threadIdx.x % a.lanes == 0) a.scores[index] = {s, t};
}

static __global__ void __launch_bounds__(kBlockThreads) row_softmax(Attention a) {
  const Team team(a.rows, a.heads);
  const float s = team.row < 0 ? 0 : a.scores[team.at(team.row)].x;
  const auto score = [&](int entry) {
    const float sum = s + a.scores[team.at(a.rows.sources[entry])].y;
    return sum > 0 ? sum : kLeak * sum;
  };
  // A running sum that is rescaled whenever the maximum rises saves a pass.
  float most = -1e30F;
  float total = 0;
#pragma unroll 4
  for (int entry = team.begin; entry < team.end; entry += team.size) {
    const float value = score(entry);
    const float higher = fmaxf(most, value);
    total = total * __expf(most - higher) + __expf(value - higher);
    most = higher;
  }
  const float row_most = team.combined<true>(most);
  const float scale = 1 / team.combined(total * __expf(most - row_most));
#pragma unroll 4
  for (int entry = team.begin; entry < team.end; entry += team.size)
    a.coefficients[team.at(entry)] = scale * __expf(score(entry) - row_most);
}

template <class T>
__global__ void coefficient_gradients(Attention a, int entries, Rows<T> z, Rows<T> dy) {
  const long long index = thread_index() / a.lanes;
  const bool works = index / a.heads < entries;
  const int entry = works ? index / a.heads : 0;
  const float product = head_product(a, z.packets, works, index % a.heads, dy.at(a.row_of[entry], 0),
                                     z.at(a.rows.sources[entry], 0));
  if (works && threadIdx.x % a.lanes == 0) a.entry_gradients[index] = product;
}

// Takes the entries' gradients back through the softmax and LeakyReLU, and sums each row's into that of s.
static __global__ void __launch_bounds__(kBlockThreads) row_gradients(Attention a) {
  const Team team(a.rows, a.heads);
  float mean = 0;
#pragma unroll 4
  for (int entry = team.begin; entry < team.end; entry += team.size)
    mean += a.coefficients[team.at(entry)] * a.entry_gradients[team.at(entry)];
  mean = team.combined(mean);
  const float s = team.row < 0 ? 0 : a.scores[team.at(team.row)].x;
  float sum = 0;
#pragma unroll 4
  for (int entry = team.begin; entry < team.end; entry += team.size) {
    const float slope = s + a.scores[team.at(a.rows.sources[entry])].y > 0 ? 1 : kLeak;
    float& gradient = a.entry_gradients[team.at(entry)];
    gradient = slope * a.coefficients[team.at(entry)] * (gradient - mean);
    sum += gradient;
  }
  sum = team.combined(sum);
  if (team.row >= 0 && team.member == 0) a.score_gradients[team.at(team.row)].x = sum;
}

// Sums each column's into the gradient of t, and puts the coefficients in the order of the transpose.
static __global__ void __launch_bounds__(kBlockThreads) column_gradients(Attention a) {
  const Team team(a.columns, a.heads);
  float sum = 0;
#pragma unroll 4
  for (int entry = team.begin; entry < team.end; entry += team.size) {
    const long long original = team.at(a.mirror[entry]);
    sum += a.entry_gradients[original];
    a.transposed_coefficients[team.at(entry)] = a.coefficients[original];
  }
  sum = team.combined(sum);
  if (team.row >= 0 && team.member == 0) a.score_gradients[team.at(team.row)].y = sum;
}

// From the gradients of s and t to those of z and of the two vectors.
template <class T>
__global__ void __launch_bounds__(kBlockThreads)
    score_gradients(Attention a, Rows<T> z, Rows<T> vectors, int lanes, Rows<T> dz, float* vector_gradients) {
  constexpr int kValues = Packet<T>::kValues;
  const ColumnWalk walk(lanes);
  Accumulator<T, false> of_destination;
  Accumulator<T, false> of_source;
  if (walk.packet < z.packets) {
    const Packet<T> destination = load(vectors.at(0, walk.packet));
    const Packet<T> source = load(vectors.at(1, walk.packet));
    const int head = walk.packet * a.heads / z.packets;
    for (int node = walk.first_row; node < z.count; node += walk.row_stride) {
      const float2 gradient = a.score_gradients[static_cast<long long>(node) * a.heads + head];
      const Packet<T> inputs = load(z.at(node, walk.packet));
      Packet<T> result;
      for (int v = 0; v < kValues; ++v) {
        of_destination.take(v, gradient.x * inputs[v]);
        of_source.take(v, gradient.y * inputs[v]);
        result.values[v] = static_cast<T>(gradient.x * destination[v] + gradient.y * source[v]);
      }
      save(dz.at(node, walk.packet), result);
    }
  }
  walk.add_to(vector_gradients, z.packets, of_destination);
  walk.add_to(vector_gradients + z.packets * kValues, z.packets, of_source);
}

}  // namespace wsesim::gpu
