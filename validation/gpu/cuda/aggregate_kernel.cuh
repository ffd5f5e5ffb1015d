// y = A x in one launch, balanced so that a hub does not hold it up.
//
// A group of 4 to 32 lanes reads one entry at a time, each lane 16 bytes of its features. A row gets a team
// of 1, 2, 4, ... groups, by its length, so that every group has about as many entries. A row too long for a
// whole block gets several, and the last of them to finish combines their partial results. Features beyond a
// group's width form further tiles, run one after the other so that one tile of x can stay in the cache.
#pragma once

#include <cuda_fp16.h>

#include <cmath>

namespace wsesim::gpu {

constexpr int kBlockThreadsLog2 = 8;
constexpr int kBlockThreads = 1 << kBlockThreadsLog2;
constexpr int kMostTiers = 7;

template <class T>
struct alignas(16) Packet {
  static constexpr int kValues = 16 / sizeof(T);
  T values[kValues];

  __device__ float operator[](int k) const { return static_cast<float>(values[k]); }
};

// Through an integer vector, so that each is one access of 16 bytes whatever T is.
template <class T>
__device__ Packet<T> load(const Packet<T>* from) {
  const uint4 bits = *reinterpret_cast<const uint4*>(from);
  Packet<T> packet;
  memcpy(&packet, &bits, sizeof packet);
  return packet;
}

template <class T>
__device__ void save(Packet<T>* to, const Packet<T>& packet) {
  uint4 bits;
  memcpy(&bits, &packet, sizeof bits);
  *reinterpret_cast<uint4*>(to) = bits;
}

// Entries [begin, end) of a row.
struct alignas(16) Piece {
  int row;
  int begin;
  int end;
  int row_entries;
};

// The pieces [first, first + count) make up one row.
struct alignas(8) Siblings {
  int first;
  int count;
};

// The pieces whose teams have one size. Tier t has teams of kBlockThreads >> t threads.
struct Tier {
  int first_block;
  int first_piece;
  int end_piece;
};

template <class T>
struct AggregateArguments {
  Tier tiers[kMostTiers];
  const Piece* pieces;
  const Siblings* siblings;  // For tier 0.
  const int* sources;
  const float* weights;  // [entry, head], or null.
  const Packet<T>* x;
  Packet<T>* y;
  int row_packets;
  int x_pitch;  // In packets, as the other pitches are.
  int y_pitch;
  int heads = 1;
  int lanes_log2;
  bool max;
  bool mean;
  // A layer's last step makes y = relu(A x + addend + bias). Each of the three is optional.
  const Packet<T>* addend;
  int addend_pitch;
  int addend_rows;
  const Packet<T>* bias;
  bool relu;
  float* partials;     // [piece of tier 0, feature]
  unsigned* arrivals;  // [tile, piece of tier 0]. Each launch leaves them at 0.
};

template <class T, bool kMax>
struct Accumulator {
  static constexpr int kValues = Packet<T>::kValues;
  float values[kValues];

  __device__ Accumulator() {
    for (float& value : values) value = kMax ? -INFINITY : 0.0F;
  }
  __device__ void take(int k, float term) { values[k] = kMax ? fmaxf(values[k], term) : values[k] + term; }
};

template <class T, bool kMax, bool kWeighted, int kInFlight>
__device__ void gather(const AggregateArguments<T>& a, int begin, int end, int stride, int packet,
                       Accumulator<T, kMax>& sum) {
  const Packet<T>* __restrict__ x = a.x + packet;
  const int head = kWeighted && a.heads > 1 ? packet * a.heads / a.row_packets : 0;
  for (int first = begin; first < end; first += kInFlight * stride) {
    // Loads past the end repeat the last entry: with no branch among them, all are in flight together.
    int sources[kInFlight];
    float weights[kInFlight];
    uint4 loaded[kInFlight];
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      const int entry = min(first + k * stride, end - 1);
      sources[k] = __ldg(a.sources + entry);
      weights[k] = kWeighted ? __ldg(a.weights + head + static_cast<long long>(entry) * a.heads) : 1.0F;
    }
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      loaded[k] = __ldg(reinterpret_cast<const uint4*>(x + static_cast<long long>(sources[k]) * a.x_pitch));
    }
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      Packet<T> terms;
      memcpy(&terms, &loaded[k], sizeof terms);
      // A repeat cannot change a maximum, and is weighed by 0 in a sum.
      const float weight = kMax || first + k * stride < end ? weights[k] : 0.0F;
#pragma unroll
      for (int v = 0; v < Packet<T>::kValues; ++v) sum.take(v, weight * terms[v]);
    }
  }
}

template <class T, bool kMax>
__device__ void store(const AggregateArguments<T>& a, Piece piece, int packet,
                      const Accumulator<T, kMax>& sum) {
  const float scale = a.mean ? __frcp_rn(static_cast<float>(piece.row_entries)) : 1.0F;
  const auto row = static_cast<long long>(piece.row);
  const Packet<T> addend = row < a.addend_rows ? load(a.addend + row * a.addend_pitch + packet) : Packet<T>{};
  const Packet<T> bias = a.bias != nullptr ? load(a.bias + packet) : Packet<T>{};
  Packet<T> result;
#pragma unroll
  for (int v = 0; v < Packet<T>::kValues; ++v) {
    const float value = (piece.row_entries == 0 ? 0.0F : sum.values[v] * scale) + addend[v] + bias[v];
    result.values[v] = static_cast<T>(a.relu ? fmaxf(value, 0.0F) : value);
  }
  uint4 bits;
  memcpy(&bits, &result, sizeof bits);
  // Marked as streaming, so that y does not push x out of the cache.
  __stcs(reinterpret_cast<uint4*>(a.y + row * a.y_pitch + packet), bits);
}

// Leaves the combination of each team's groups in the first of them. The whole block calls it.
template <class T, bool kMax>
__device__ void combine_groups(Accumulator<T, kMax>& sum, int lanes, int team_threads) {
  constexpr int kValues = Packet<T>::kValues;
  __shared__ float shared[kValues][kBlockThreads];
  for (int apart = min(team_threads, 32) / 2; apart >= lanes; apart /= 2) {
#pragma unroll
    for (int v = 0; v < kValues; ++v) sum.take(v, __shfl_down_sync(~0U, sum.values[v], apart));
  }
  if (team_threads <= 32) return;
#pragma unroll
  for (int v = 0; v < kValues; ++v) shared[v][threadIdx.x] = sum.values[v];
  __syncthreads();
  if ((threadIdx.x & (team_threads - 1)) >= lanes) return;
  for (int apart = 32; apart < team_threads; apart += 32) {
#pragma unroll
    for (int v = 0; v < kValues; ++v) sum.take(v, shared[v][threadIdx.x + apart]);
  }
}

template <class T, bool kMax, bool kWeighted, int kInFlight>
__global__ void __launch_bounds__(kBlockThreads) aggregate(const __grid_constant__ AggregateArguments<T> a) {
  constexpr int kValues = Packet<T>::kValues;
  const int block = blockIdx.x;
  int tier = 0;
#pragma unroll
  for (int later = 1; later < kMostTiers; ++later) tier += block >= a.tiers[later].first_block ? 1 : 0;
  const int team_threads = kBlockThreads >> tier;
  const int lanes = 1 << a.lanes_log2;
  const int groups = team_threads >> a.lanes_log2;
  const int group = (threadIdx.x & (team_threads - 1)) >> a.lanes_log2;
  const int packet = blockIdx.y * lanes + (threadIdx.x & (lanes - 1));
  const int index = a.tiers[tier].first_piece + ((block - a.tiers[tier].first_block) << tier) +
                    (threadIdx.x >> (kBlockThreadsLog2 - tier));
  const bool works = packet < a.row_packets && index < a.tiers[tier].end_piece;

  const Piece piece = works ? a.pieces[index] : Piece{};
  const Siblings siblings = tier == 0 ? a.siblings[block] : Siblings{};
  Accumulator<T, kMax> sum;
  gather<T, kMax, kWeighted, kInFlight>(a, piece.begin + group, piece.end, groups, packet, sum);
  combine_groups(sum, lanes, team_threads);

  if (siblings.count > 1) {
    const auto partial = [&](int of) {
      return a.partials + (static_cast<long long>(of) * a.row_packets + packet) * kValues;
    };
    if (group == 0 && works) {
      for (int v = 0; v < kValues; ++v) __stcg(partial(block) + v, sum.values[v]);
      __threadfence();
    }
    __syncthreads();
    const unsigned last = siblings.count - 1;
    unsigned* arrivals = a.arrivals + blockIdx.y * a.tiers[0].end_piece + siblings.first;
    if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(arrivals, last) == last)) return;
    __threadfence();
    sum = {};
    for (int sibling = group; sibling < siblings.count && works; sibling += groups) {
      for (int v = 0; v < kValues; ++v) sum.take(v, __ldcg(partial(siblings.first + sibling) + v));
    }
    combine_groups(sum, lanes, team_threads);
  }
  if (group == 0 && works) store(a, piece, packet, sum);
}

}  // namespace wsesim::gpu
