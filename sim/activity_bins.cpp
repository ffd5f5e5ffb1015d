#include "sim/activity_bins.hpp"

#include <algorithm>

#include "sim/core/types.hpp"

namespace wsesim {

void ActivityBins::double_width() {
  std::vector<std::int64_t> wider(divide_up<std::size_t>(sums_.size(), 2));
  for (std::size_t bin = 0; bin < sums_.size(); ++bin) wider[bin / 2] += sums_[bin];
  sums_ = std::move(wider);
  ++shift_;
}

void ActivityBins::cover(std::int64_t cycles) {
  while (cycles > kMaxBins * bin_cycles()) double_width();
  sums_.resize(std::max(std::ssize(sums_), divide_up(cycles, bin_cycles())));
}

void ActivityBins::add_span(std::int64_t first, std::int64_t end, std::int64_t pes) {
  cover(end);
  while (first < end) {
    const std::int64_t bin = first >> shift_;
    const std::int64_t stop = std::min(end, (bin + 1) << shift_);
    sums_[bin] += (stop - first) * pes;
    first = stop;
  }
}

void ActivityBins::merge(ActivityBins other) {
  while (shift_ < other.shift_) double_width();
  while (other.shift_ < shift_) other.double_width();
  sums_.resize(std::max(sums_.size(), other.sums_.size()));
  for (std::size_t bin = 0; bin < other.sums_.size(); ++bin) sums_[bin] += other.sums_[bin];
}

void ActivityBins::cut_at(std::int64_t cycles) {
  cover(cycles);
  sums_.resize(divide_up(cycles, bin_cycles()));
}

}  // namespace wsesim
