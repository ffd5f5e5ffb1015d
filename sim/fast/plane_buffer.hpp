// One buffer of the timing rule in each lane: L - 1 elastic stages in front of a count of ready wavelets.
// It holds occupancy only. What the wavelets carry is in payload.hpp.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "sim/fast/plane.hpp"

namespace wsesim::fast {

// Moves elastic stages on by one cycle. `entering` joins the first stage, and `way_out` says where the last
// may empty. Returns the lanes in which a wavelet leaves.
inline Plane advance_stages(std::span<Plane> stages, const Plane& entering, const Plane& way_out) {
  if (stages.empty()) return entering;
  const Plane leaving = stages.back() & way_out;
  Plane stuck = ~way_out;
  for (std::size_t stage = stages.size() - 1; stage > 0; --stage) {
    stuck &= stages[stage];
    stages[stage] = stages[stage - 1] | stuck;
  }
  stages[0] = entering | (stuck & stages[0]);
  return leaving;
}

constexpr int shape_of(int stages, int digits) { return digits * 2 + stages; }

class PlaneBuffer {
 public:
  // Of each lane. 0 stands for a lane that never uses the buffer.
  using Depths = std::array<std::uint8_t, kLanes>;

  PlaneBuffer() = default;
  PlaneBuffer(int latency, const Depths& depths);

  bool exists() const { return digits_ > 0; }
  const Plane& ready() const { return ready_; }
  const Plane& room() const { return room_; }
  int held(int lane) const;

  // Ends a cycle. Returns whether anything may have changed.
  bool commit(const Plane& pushed, const Plane& popped) {
    if ((pushed | popped).any()) {
      cycles_to_settle_ = stages_;
    } else if (cycles_to_settle_ == 0) {
      return false;
    } else {
      --cycles_to_settle_;
    }
    // The presets' buffers get straight-line code.
    switch (shape_) {
      case shape_of(0, 2): update<true>(0, 2, pushed, popped); break;
      case shape_of(0, 3): update<true>(0, 3, pushed, popped); break;
      case shape_of(0, 4): update<true>(0, 4, pushed, popped); break;
      case shape_of(1, 2): update<true>(1, 2, pushed, popped); break;
      case shape_of(1, 3): update<true>(1, 3, pushed, popped); break;
      case shape_of(1, 4): update<true>(1, 4, pushed, popped); break;
      default: update<false>(stages_, digits_, pushed, popped);
    }
    return true;
  }

 private:
  static constexpr int kAnyShape = -1;

  // A count never passes its depth, so it equals it once it has all of the depth's digits.
  template <bool DepthIsTopDigit>
  Plane full(const Plane* count, int digits) const {
    if (DepthIsTopDigit) return count[digits - 1];
    Plane short_of_depth;
    for (int digit = 0; digit < digits; ++digit) short_of_depth |= count[digits + digit] & ~count[digit];
    return ~short_of_depth;
  }

  template <bool DepthIsTopDigit>
  [[gnu::always_inline]] void update(int stages, int digits, const Plane pushed, const Plane popped) {
    const std::span<Plane> pipeline(planes_.data(), stages);
    Plane* const count = planes_.data() + stages;
    Plane carry = advance_stages(pipeline, pushed, ~full<DepthIsTopDigit>(count, digits)) ^ popped;
    Plane nonzero;
#pragma GCC unroll 4
    for (int digit = 0; digit < digits; ++digit) {
      const Plane before = count[digit];
      count[digit] = before ^ carry;
      nonzero |= before ^ carry;
      carry &= before ^ popped;
    }
    Plane blocked = full<DepthIsTopDigit>(count, digits);
    for (const Plane& stage : pipeline) blocked &= stage;
    ready_ = nonzero;
    room_ = ~blocked;
  }

  std::vector<Plane> planes_;  // The stages, the digits of the count, and for kAnyShape those of the depth.
  std::int8_t stages_ = 0;
  std::int8_t digits_ = 0;
  std::int8_t shape_ = kAnyShape;
  std::int8_t cycles_to_settle_ = 0;
  Plane ready_;
  Plane room_;
};

}  // namespace wsesim::fast
