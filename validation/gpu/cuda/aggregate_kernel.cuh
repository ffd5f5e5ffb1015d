// y = A x in one launch, balanced so that a hub does not hold it up.
//
// A group of 4 to 32 lanes takes a row, each lane 16 bytes of its features. A row longer than `long_row` gets
// a whole block, whose groups share its entries and meet in shared memory. A still longer one gets several
// blocks, and the last of them to finish combines their partial results. Features beyond a group's width form
// further tiles, run one after the other so that one tile of x can stay in the cache.
#pragma once

#include <cuda_fp16.h>

#include <cmath>

namespace wsesim::gpu {

constexpr int kBlockThreads = 256;

template <class T>
struct alignas(16) Packet {
  static constexpr int kValues = 16 / sizeof(T);
  T values[kValues];
};

// Entries [begin, end) of a row.
struct alignas(16) Piece {
  int row;
  int begin;
  int end;
  int row_entries;
};

// The long pieces [first, first + count) make up one row.
struct alignas(8) Siblings {
  int first;
  int count;
};

template <class T>
struct AggregateArguments {
  const Piece* pieces;  // The long ones first.
  const Siblings* siblings;
  int long_pieces;
  int all_pieces;
  const int* sources;
  const float* weights;
  const Packet<T>* x;
  Packet<T>* y;
  int row_packets;
  int lanes_log2;
  bool mean;
  float* partials;     // [long piece, feature]
  unsigned* arrivals;  // [tile, long piece]. Each launch leaves them at 0.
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
__device__ void gather(const AggregateArguments<T>& a, int begin, int end, int packet,
                       Accumulator<T, kMax>& sum) {
  const Packet<T>* __restrict__ x = a.x + packet;
  for (int first = begin; first < end; first += kInFlight) {
    // Loads past the end repeat the last entry: with no branch among them, all are in flight together.
    int sources[kInFlight];
    float weights[kInFlight];
    uint4 loaded[kInFlight];
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      const int entry = min(first + k, end - 1);
      sources[k] = __ldg(a.sources + entry);
      weights[k] = kWeighted ? __ldg(a.weights + entry) : 1.0F;
    }
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      loaded[k] =
          __ldg(reinterpret_cast<const uint4*>(x + static_cast<long long>(sources[k]) * a.row_packets));
    }
#pragma unroll
    for (int k = 0; k < kInFlight; ++k) {
      Packet<T> terms;
      memcpy(&terms, &loaded[k], sizeof terms);
      // A repeat cannot change a maximum, and is weighed by 0 in a sum.
      const float weight = kMax || first + k < end ? weights[k] : 0.0F;
#pragma unroll
      for (int v = 0; v < Packet<T>::kValues; ++v) sum.take(v, weight * static_cast<float>(terms.values[v]));
    }
  }
}

template <class T, bool kMax>
__device__ void store(const AggregateArguments<T>& a, Piece piece, int packet,
                      const Accumulator<T, kMax>& sum) {
  const float scale = a.mean ? __frcp_rn(static_cast<float>(piece.row_entries)) : 1.0F;
  Packet<T> result;
#pragma unroll
  for (int v = 0; v < Packet<T>::kValues; ++v) {
    result.values[v] = static_cast<T>(piece.row_entries == 0 ? 0.0F : sum.values[v] * scale);
  }
  uint4 bits;
  memcpy(&bits, &result, sizeof bits);
  // Marked as streaming, so that y does not push x out of the cache.
  __stcs(reinterpret_cast<uint4*>(a.y + static_cast<long long>(piece.row) * a.row_packets + packet), bits);
}

// Leaves the combination of all the block's groups in the first of them.
template <class T, bool kMax>
__device__ void combine_groups(Accumulator<T, kMax>& sum, int lanes) {
  constexpr int kValues = Packet<T>::kValues;
  __shared__ float shared[kValues][kBlockThreads];
#pragma unroll
  for (int v = 0; v < kValues; ++v) {
    for (int apart = 16; apart >= lanes; apart /= 2) sum.take(v, __shfl_down_sync(~0U, sum.values[v], apart));
    shared[v][threadIdx.x] = sum.values[v];
  }
  __syncthreads();
  if (threadIdx.x >= lanes) return;
#pragma unroll
  for (int warp = 1; warp < kBlockThreads / 32; ++warp) {
#pragma unroll
    for (int v = 0; v < kValues; ++v) sum.take(v, shared[v][warp * 32 + threadIdx.x]);
  }
}

template <class T, bool kMax, bool kWeighted, int kInFlight>
__global__ void __launch_bounds__(kBlockThreads) aggregate(const AggregateArguments<T> a) {
  constexpr int kValues = Packet<T>::kValues;
  const int block = blockIdx.x;
  const int lanes = 1 << a.lanes_log2;
  const int groups = kBlockThreads >> a.lanes_log2;
  const int group = threadIdx.x >> a.lanes_log2;
  const int packet = blockIdx.y * lanes + (threadIdx.x & (lanes - 1));
  const bool in_row = packet < a.row_packets;
  Accumulator<T, kMax> sum;

  if (block >= a.long_pieces) {
    const int index = a.long_pieces + (block - a.long_pieces) * groups + group;
    if (index >= a.all_pieces || !in_row) return;
    const Piece piece = a.pieces[index];
    gather<T, kMax, kWeighted, kInFlight>(a, piece.begin, piece.end, packet, sum);
    store(a, piece, packet, sum);
    return;
  }

  const Piece piece = a.pieces[block];
  const Siblings siblings = a.siblings[block];
  const int share = (piece.end - piece.begin + groups - 1) / groups;
  const int begin = piece.begin + group * share;
  if (in_row) gather<T, kMax, kWeighted, kInFlight>(a, begin, min(begin + share, piece.end), packet, sum);
  combine_groups(sum, lanes);

  if (siblings.count > 1) {
    const auto partial = [&](int of) {
      return a.partials + (static_cast<long long>(of) * a.row_packets + packet) * kValues;
    };
    if (group == 0 && in_row) {
      for (int v = 0; v < kValues; ++v) __stcg(partial(block) + v, sum.values[v]);
      __threadfence();
    }
    __syncthreads();
    const unsigned last = siblings.count - 1;
    unsigned* arrivals = a.arrivals + blockIdx.y * a.long_pieces + siblings.first;
    if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(arrivals, last) == last)) return;
    __threadfence();
    sum = {};
    for (int sibling = group; sibling < siblings.count && in_row; sibling += groups) {
      for (int v = 0; v < kValues; ++v) sum.take(v, __ldcg(partial(siblings.first + sibling) + v));
    }
    combine_groups(sum, lanes);
  }
  if (group == 0 && in_row) store(a, piece, packet, sum);
}

}  // namespace wsesim::gpu
