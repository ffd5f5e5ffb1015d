// Busy PE-cycles over time, in at most kMaxBins bins whose width doubles as the simulation grows.
#pragma once

#include <cstdint>
#include <vector>

namespace wsesim {

class ActivityBins {
 public:
  static constexpr std::int64_t kMaxBins = 1024;

  // `pes` PEs were busy in each of `cycles` cycles from `first` on.
  void add(std::int64_t first, std::int64_t cycles, std::int64_t pes) {
    const auto bin = static_cast<std::size_t>(first >> shift_);
    if (cycles == 1 && bin < sums_.size()) {
      sums_[bin] += pes;
    } else if (pes > 0 && cycles > 0) {
      add_span(first, first + cycles, pes);
    }
  }
  void merge(ActivityBins other);
  // Makes the bins cover exactly a simulation of that length.
  void cut_at(std::int64_t cycles);

  std::int64_t bin_cycles() const { return std::int64_t{1} << shift_; }
  const std::vector<std::int64_t>& busy_pe_cycles() const { return sums_; }
  friend bool operator==(const ActivityBins&, const ActivityBins&) = default;

 private:
  void add_span(std::int64_t first, std::int64_t end, std::int64_t pes);
  void cover(std::int64_t cycles);
  void double_width();

  int shift_ = 0;
  std::vector<std::int64_t> sums_;
};

}  // namespace wsesim
