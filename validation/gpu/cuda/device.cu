#include <algorithm>
#include <chrono>

#include "validation/gpu/cuda/device.cuh"

namespace wsesim::gpu {
namespace {

constexpr int kSamples = 21;
constexpr double kSampleSeconds = 5e-3;

Timing timing_of(const std::vector<double>& sorted, double alone_seconds) {
  const double median = sorted[kSamples / 2];
  return {median, (sorted[kSamples - 1 - kSamples / 10] - sorted[kSamples / 10]) / median, alone_seconds};
}

class Stopwatch {
 public:
  Stopwatch() {
    check(cudaStreamCreate(&stream_));
    check(cudaEventCreate(&start_));
    check(cudaEventCreate(&stop_));
  }
  Stopwatch(const Stopwatch&) = delete;
  ~Stopwatch() {
    cudaEventDestroy(stop_);
    cudaEventDestroy(start_);
    cudaStreamDestroy(stream_);
  }

  double seconds_of(const Launch& launch) {
    check(cudaEventRecord(start_, stream_));
    launch(stream_);
    check(cudaEventRecord(stop_, stream_));
    check(cudaEventSynchronize(stop_));
    check(cudaGetLastError());
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start_, stop_));
    return milliseconds * 1e-3;
  }

  // Sorted times of one repetition, each from the replay of a graph of `repetitions`, after one to warm up.
  std::vector<double> replays(const Launch& launch, int repetitions, int samples) {
    cudaGraph_t graph = nullptr;
    cudaGraphExec_t replay = nullptr;
    check(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeGlobal));
    for (int k = 0; k < repetitions; ++k) launch(stream_);
    check(cudaStreamEndCapture(stream_, &graph));
    check(cudaGraphInstantiateWithFlags(&replay, graph, 0));
    const Launch whole = [&](cudaStream_t stream) { check(cudaGraphLaunch(replay, stream)); };
    seconds_of(whole);
    std::vector<double> times(samples);
    for (double& time : times) time = seconds_of(whole) / repetitions;
    check(cudaGraphExecDestroy(replay));
    check(cudaGraphDestroy(graph));
    std::ranges::sort(times);
    return times;
  }

 private:
  cudaStream_t stream_ = nullptr;
  cudaEvent_t start_ = nullptr;
  cudaEvent_t stop_ = nullptr;
};

__global__ void fill_with_noise(unsigned* words) {
  const unsigned index = blockIdx.x * blockDim.x + threadIdx.x;
  words[index] = index * 2654435761U;
}

}  // namespace

void run_once(const Launch& launch) { Stopwatch().seconds_of(launch); }

double trial(const Launch& launch) {
  Stopwatch watch;
  watch.seconds_of(launch);
  const double once = watch.seconds_of(launch);
  constexpr double kLongEnough = 500e-6;
  if (once > kLongEnough) return once;
  return watch.replays(launch, std::clamp(static_cast<int>(kLongEnough / once), 2, 50), 3)[1];
}

Timing measure(const Launch& launch) {
  Stopwatch watch;
  watch.seconds_of(launch);
  std::vector<double> alone(7);
  for (double& time : alone) time = watch.seconds_of(launch);
  std::ranges::sort(alone);
  const double once = alone[alone.size() / 2];

  const int repetitions = std::clamp(static_cast<int>(kSampleSeconds / once), 1, 300);
  return timing_of(watch.replays(launch, repetitions, kSamples), once);
}

Timing measure_rounds(const Launch& round) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times(kSamples);
  run_once([&](cudaStream_t stream) {
    round(stream);
    for (double& time : times) {
      const Clock::time_point start = Clock::now();
      int rounds = 0;
      for (; time < kSampleSeconds; ++rounds) {
        round(stream);
        time = std::chrono::duration<double>(Clock::now() - start).count();
      }
      time /= rounds;
    }
  });
  std::ranges::sort(times);
  return timing_of(times, times[kSamples / 2]);
}

double copy_bandwidth() {
  constexpr std::size_t kWords = std::size_t{1} << 28;
  constexpr std::size_t kBytes = kWords * sizeof(unsigned);
  const DeviceArray<unsigned> from(kWords);
  const DeviceArray<unsigned> to(kWords);
  fill_with_noise<<<kWords / 256, 256>>>(from.data());
  const Launch copy = [&](cudaStream_t stream) {
    for (int k = 0; k < 4; ++k) {
      check(cudaMemcpyAsync(to.data(), from.data(), kBytes, cudaMemcpyDeviceToDevice, stream));
    }
  };
  return 4 * 2 * kBytes / measure(copy).alone_seconds;
}

}  // namespace wsesim::gpu
