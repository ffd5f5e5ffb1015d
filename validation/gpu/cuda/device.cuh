// CUDA's errors as exceptions, memory that frees itself, and how everything here is timed.
#pragma once

#include <cuda_runtime.h>

#include <functional>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace wsesim::gpu {

inline void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(std::string("CUDA: ") + cudaGetErrorString(status));
}

template <class T>
class DeviceArray {
 public:
  explicit DeviceArray(std::size_t size) : size_(size) {
    check(cudaMalloc(&data_, (size + 1) * sizeof(T)));
    fill_bytes(0);
  }
  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) { write(values); }
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;
  ~DeviceArray() { cudaFree(data_); }

  T* data() const { return data_; }
  void fill_bytes(int byte) { check(cudaMemset(data_, byte, size_ * sizeof(T))); }
  // Makes every float or half a NaN, so that an output which is not written cannot pass.
  void poison() { fill_bytes(0xff); }
  void write(const std::vector<T>& values) {
    check(cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice));
  }
  std::vector<T> read(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    check(cudaMemcpy(values.data(), data_ + first, count * sizeof(T), cudaMemcpyDeviceToHost));
    return values;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

inline unsigned blocks_for(long long count, long long each) { return (count + each - 1) / each; }

// Puts one repetition of the work on a stream.
using Launch = std::function<void(cudaStream_t)>;

struct Timing {
  double seconds = 0;        // The median for one repetition, replayed back to back from a CUDA graph.
  double spread = 0;         // From the 10th to the 90th percentile, over the median.
  double alone_seconds = 0;  // The median for one launch on an idle stream, from event to event.
};

// A rough time in seconds, to choose among variants.
double trial(const Launch& launch);
Timing measure(const Launch& launch);
void run_once(const Launch& launch);
// By the computer's clock, for work that it waits for each time: `round` launches the work and waits.
Timing measure_rounds(const Launch& round);

// Bytes read and written a second, in a copy far larger than the cache.
double copy_bandwidth();

}  // namespace wsesim::gpu
