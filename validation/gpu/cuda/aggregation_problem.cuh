// One aggregation's arrays on the device, and the host reference that judges y.
#pragma once

#include <algorithm>
#include <type_traits>

#include "validation/gpu/cuda/aggregator.cuh"
#include "validation/gpu/cuda/baselines.cuh"

namespace wsesim::gpu {

template <class T>
__global__ void fill_features(T* x, std::size_t count, Random random) {
  const std::size_t index = blockIdx.x * std::size_t{blockDim.x} + threadIdx.x;
  if (index < count) x[index] = static_cast<T>(random.noise_at(index));
}

template <class T>
class AggregationProblem {
 public:
  AggregationProblem(const Graph& of, const AggregationWork& what)
      : graph(of),
        work(what),
        row_packets((work.features + Packet<T>::kValues - 1) / Packet<T>::kValues),
        pitch(row_packets * Packet<T>::kValues),
        matrix(graph),
        x(graph.vertices * pitch),
        y(graph.vertices * pitch) {
    const std::size_t count = graph.vertices * pitch;
    fill_features<<<(count + 255) / 256, 256>>>(x.data(), count, kInputs);
    for (std::uint32_t row = 0; row < graph.vertices && work.aggregate == "gcn"; ++row) {
      double& sum = row_sums_.emplace_back();
      for (auto entry = graph.row_start[row]; entry < graph.row_start[row + 1]; ++entry)
        sum += graph.weight(entry);
    }
    choose_rows();
    for (const std::uint32_t row : rows_) add_reference(row);
  }

  bool is_max() const { return work.aggregate == "max"; }
  bool is_mean() const { return work.aggregate == "mean"; }
  bool has_weights() const { return work.aggregate == "gcn" || !graph.weights.empty(); }

  // What each entry is multiplied by. A mean's division is included only if asked for.
  template <class Value>
  std::vector<Value> coefficients(bool with_mean) const {
    std::vector<Value> values(graph.entries());
    const bool gcn = work.aggregate == "gcn";
    const bool mean = with_mean && is_mean();
#pragma omp parallel for schedule(dynamic, 1024)
    for (std::uint32_t row = 0; row < graph.vertices; ++row) {
      for (auto entry = graph.row_start[row]; entry < graph.row_start[row + 1]; ++entry) {
        values[entry] = static_cast<Value>(coefficient(row, entry, gcn, mean));
      }
    }
    return values;
  }

  void verify(const Launch& launch, const std::string& who) {
    y.poison();
    run_once(launch);
    const bool whole = rows_.size() == graph.vertices;
    const std::vector<T> all = y.read(0, whole ? graph.vertices * pitch : 0);
    for (std::size_t k = 0; k < rows_.size(); ++k) {
      const std::vector<T> one = whole ? std::vector<T>() : y.read(rows_[k] * pitch, pitch);
      const T* found = whole ? &all[k * pitch] : one.data();
      for (int feature = 0; feature < work.features; ++feature) {
        const Expected expected = expected_[k * work.features + feature];
        if (std::abs(static_cast<float>(found[feature]) - expected.value) <= expected.bound) continue;
        throw std::runtime_error(who + " differs from the host reference at y[" + std::to_string(rows_[k]) +
                                 ", " + std::to_string(feature) + "]");
      }
    }
  }

  const Graph& graph;
  const AggregationWork& work;
  const int row_packets;
  const std::size_t pitch;  // Values from one row of x or y to the next.
  DeviceGraph matrix;
  DeviceArray<T> x;
  DeviceArray<T> y;

 private:
  struct Expected {
    double value = 0;
    double bound = 0;
  };
  static constexpr Random kInputs{1};

  float coefficient(std::uint32_t row, std::uint64_t entry, bool gcn, bool mean) const {
    if (!gcn) return graph.weight(entry) / (mean ? static_cast<double>(graph.in_degree(row)) : 1);
    const double product = row_sums_[row] * row_sums_[index_of(graph.sources[entry])];
    return product > 0 ? graph.weight(entry) / std::sqrt(product) : 0;
  }

  // Every row of a small graph. Of a large one the longest, the last and a random sample.
  void choose_rows() {
    constexpr std::uint32_t kSample = 1000;
    if ((graph.entries() + graph.vertices) * work.features < 20'000'000 || graph.vertices <= kSample) {
      for (std::uint32_t row = 0; row < graph.vertices; ++row) rows_.push_back(row);
      return;
    }
    std::uint32_t longest = 0;
    for (std::uint32_t row = 0; row < graph.vertices; ++row) {
      if (graph.in_degree(row) > graph.in_degree(longest)) longest = row;
    }
    rows_ = {longest, graph.vertices - 1};
    Random random(2);
    while (rows_.size() < kSample) rows_.push_back(random.below(graph.vertices));
  }

  void add_reference(std::uint32_t row) {
    const bool max = is_max();
    const bool gcn = work.aggregate == "gcn";
    const bool mean = is_mean();
    std::vector<Expected> sums(work.features, {max && graph.in_degree(row) > 0 ? -INFINITY : 0.0, 0});
    // Relative to the sum of the terms' magnitudes. In f16, y is rounded, and cuSPARSE's coefficients too.
    constexpr bool kHalf = std::is_same_v<T, __half>;
    constexpr double kRelative = kHalf ? 0x1p-9 : 0x1p-19;
    constexpr double kUnderflow = kHalf ? 0x1p-24 : 0;
    for (auto entry = graph.row_start[row]; entry < graph.row_start[row + 1]; ++entry) {
      const double weight = coefficient(row, entry, gcn, mean);
      const std::size_t first = index_of(graph.sources[entry]) * pitch;
      for (int feature = 0; feature < work.features; ++feature) {
        const double term = weight * static_cast<float>(static_cast<T>(kInputs.noise_at(first + feature)));
        Expected& sum = sums[feature];
        const double error = kRelative * std::abs(term) + kUnderflow;
        sum = max ? Expected{std::max(sum.value, term), std::max(sum.bound, error)}
                  : Expected{sum.value + term, sum.bound + error};
      }
    }
    expected_.insert(expected_.end(), sums.begin(), sums.end());
  }

  std::vector<double> row_sums_;  // The degrees of gcn.
  std::vector<std::uint32_t> rows_;
  std::vector<Expected> expected_;
};

}  // namespace wsesim::gpu
