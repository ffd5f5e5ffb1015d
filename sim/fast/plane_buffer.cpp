#include "sim/fast/plane_buffer.hpp"

#include <algorithm>

namespace wsesim::fast {

PlaneBuffer::PlaneBuffer(int latency, const Depths& depths)
    : stages_(static_cast<std::int8_t>(latency - 1)), room_(~Plane()) {
  const unsigned deepest = std::ranges::max(depths);
  digits_ = static_cast<std::int8_t>(std::bit_width(deepest));
  const bool uniform =
      std::ranges::all_of(depths, [&](unsigned depth) { return depth == 0 || depth == deepest; });
  if (uniform && std::has_single_bit(deepest) && stages_ <= 1 && digits_ <= kCommonDigits) {
    shape_ = static_cast<std::int8_t>(shape_of(stages_, digits_));
    return;
  }
  any_.resize(stages_ + 2 * digits_);
  for (int digit = 0; digit < digits_; ++digit) {
    for (int lane = 0; lane < kLanes; ++lane)
      any_[stages_ + digits_ + digit].assign(lane, (depths[lane] >> digit & 1) != 0);
  }
}

int PlaneBuffer::held(int lane) const {
  const Plane* planes = shape_ == kAnyShape ? any_.data() : common_.data();
  int wavelets = 0;
  for (int stage = 0; stage < stages_; ++stage) wavelets += planes[stage].has(lane) ? 1 : 0;
  for (int digit = 0; digit < digits_; ++digit)
    wavelets += planes[stages_ + digit].has(lane) ? 1 << digit : 0;
  return wavelets;
}

}  // namespace wsesim::fast
