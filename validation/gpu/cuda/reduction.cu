// Times the sum or maximum of a grid in one launch: each block leaves a partial result, and the last block to
// finish combines them, so the result does not depend on their order.
#include <algorithm>
#include <cmath>
#include <memory>

#include "validation/gpu/cuda/aggregate_kernel.cuh"
#include "validation/gpu/cuda/baselines.cuh"

namespace wsesim::gpu {
namespace {

constexpr int kMostBlocks = 2048;

struct ReduceArguments {
  const Packet<float>* grid;
  long long packets;
  float* partials;
  unsigned* arrivals;  // Each launch leaves it at 0.
  float* result;
};

// The first thread gets it.
template <bool kMax>
__device__ float over_block(Accumulator<float, kMax> sum) {
  combine_groups(sum, 1, kBlockThreads);
  for (int v = 1; v < 4; ++v) sum.take(0, sum.values[v]);
  return sum.values[0];
}

template <bool kMax>
__global__ void __launch_bounds__(kBlockThreads) reduce(ReduceArguments a) {
  Accumulator<float, kMax> sum;
#pragma unroll 4
  for (long long k = blockIdx.x * kBlockThreads + threadIdx.x; k < a.packets;
       k += gridDim.x * kBlockThreads) {
    const Packet<float> cells = load(a.grid + k);
    for (int v = 0; v < 4; ++v) sum.take(v, cells[v]);
  }
  float total = over_block(sum);
  if (gridDim.x > 1) {
    if (threadIdx.x == 0) {
      __stcg(a.partials + blockIdx.x, total);
      __threadfence();
    }
    const unsigned last = gridDim.x - 1;
    if (!__syncthreads_or(threadIdx.x == 0 && atomicInc(a.arrivals, last) == last)) return;
    __threadfence();
    sum = {};
    for (int block = threadIdx.x; block <= last; block += kBlockThreads)
      sum.take(0, __ldcg(a.partials + block));
    total = over_block(sum);
  }
  if (threadIdx.x == 0) *a.result = total;
}

__global__ void scale(const Packet<float>* grid, long long packets, const float* by, Packet<float>* out) {
  const long long k = blockIdx.x * static_cast<long long>(blockDim.x) + threadIdx.x;
  if (k >= packets) return;
  Packet<float> cells = load(grid + k);
  for (float& cell : cells.values) cell *= *by;
  save(out + k, cells);
}

// Above 0, so that a cell which is left out changes the sum. The last is the greatest.
__host__ __device__ float cell_at(long long index, long long cells) {
  return index + 1 == cells ? 3 : 1 + Random(1).noise_at(index);
}

__global__ void fill_grid(float* grid, long long cells) {
  const long long k = blockIdx.x * static_cast<long long>(blockDim.x) + threadIdx.x;
  if (k < cells) grid[k] = cell_at(k, cells);
}

void check_result(const ReductionWork& work, double found) {
  double expected = cell_at(work.cells - 1, work.cells);
  if (work.aggregate == "sum") {
#pragma omp parallel for reduction(+ : expected)
    for (long long k = 0; k < work.cells - 1; ++k) expected += cell_at(k, work.cells);
  }
  if (!(std::abs(found / expected - 1) < 1e-5))
    throw std::runtime_error("the reduction differs from the reference");
}

}  // namespace

Timed time_reduction(const ReductionWork& work) {
  const long long packets = blocks_for(work.cells, 4);
  const DeviceArray<Packet<float>> grid(packets);
  const DeviceArray<Packet<float>> scaled(work.reader == Reader::Kernel ? packets : 0);
  const DeviceArray<float> partials(kMostBlocks);
  const DeviceArray<unsigned> arrivals(1);
  DeviceArray<float> result(1);
  fill_grid<<<blocks_for(work.cells, 256), 256>>>(reinterpret_cast<float*>(grid.data()), work.cells);
  const auto kernel = work.aggregate == "max" ? reduce<true> : reduce<false>;
  const auto reduction = [&](int blocks, float* to) -> Launch {
    const ReduceArguments arguments{grid.data(), packets, partials.data(), arrivals.data(), to};
    return [=](cudaStream_t stream) { kernel<<<blocks, kBlockThreads, 0, stream>>>(arguments); };
  };

  int processors = 0;
  check(cudaDeviceGetAttribute(&processors, cudaDevAttrMultiProcessorCount, 0));
  std::vector<std::pair<double, int>> trials;
  for (const int blocks : {1, 8, 32, processors, 2 * processors, 4 * processors, 8 * processors}) {
    if (blocks <= kMostBlocks && (blocks >= processors || packets / blocks < 1 << 16))
      trials.emplace_back(trial(reduction(blocks, result.data())), blocks);
  }
  const int blocks = std::ranges::min(trials).second;
  const std::string variant = "blocks=" + std::to_string(blocks);

  if (work.reader == Reader::Computer) {
    // The kernel writes straight into the computer's memory, which saves a copy.
    float* mapped = nullptr;
    check(cudaMallocHost(&mapped, sizeof(float)));
    const std::unique_ptr<float, cudaError_t (*)(void*)> owner(mapped, cudaFreeHost);
    const Launch launch = reduction(blocks, mapped);
    const Timing timing = measure_rounds([&](cudaStream_t stream) {
      *mapped = NAN;
      launch(stream);
      check(cudaStreamSynchronize(stream));
    });
    check_result(work, *mapped);
    return {timing, variant};
  }
  const Launch launch = reduction(blocks, result.data());
  result.poison();
  const Timing timing = measure([&](cudaStream_t stream) {
    launch(stream);
    if (work.reader == Reader::Kernel)
      scale<<<blocks_for(packets, 256), 256, 0, stream>>>(grid.data(), packets, result.data(), scaled.data());
  });
  check_result(work, result.read(0, 1)[0]);
  if (work.reader == Reader::Kernel)
    check_result(work, scaled.read(0, 1)[0].values[0] / cell_at(0, work.cells));
  return {timing, variant};
}

}  // namespace wsesim::gpu
