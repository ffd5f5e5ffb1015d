// One buffer of the timing rule in each lane: L - 1 elastic stages in front of a count of ready wavelets.
// It holds occupancy only. What the wavelets carry is in payload.hpp.
#pragma once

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

class PlaneBuffer {
 public:
  PlaneBuffer() = default;
  PlaneBuffer(int latency, int greatest_depth)
      : stages_(latency - 1), digits_(std::bit_width(static_cast<unsigned>(greatest_depth))) {
    planes_.resize(stages_ + 2 * digits_);
  }

  // Gives a lane its depth. Other lanes never have room.
  void open(int lane, int depth) {
    for (int digit = 0; digit < digits_; ++digit)
      planes_[stages_ + 2 * digit + 1].assign(lane, (depth >> digit & 1) != 0);
    room_.set(lane);
  }

  bool exists() const { return digits_ > 0; }
  const Plane& ready() const { return ready_; }
  const Plane& room() const { return room_; }

  // Ends a cycle. Returns whether anything may have changed.
  bool commit(const Plane& pushed, const Plane& popped) {
    if ((pushed | popped).any()) {
      cycles_to_settle_ = stages_;
    } else if (cycles_to_settle_ == 0) {
      return false;
    } else {
      --cycles_to_settle_;
    }
    const std::span<Plane> stages(planes_.data(), stages_);
    Plane carry = advance_stages(stages, pushed, ~full_) ^ popped;
    Plane nonzero;
    Plane short_of_depth;  // A count never passes the depth, so it equals it once it has all of its digits.
    for (Plane* digit = planes_.data() + stages_; digit != planes_.data() + planes_.size(); digit += 2) {
      const Plane before = digit[0];
      const Plane after = before ^ carry;
      digit[0] = after;
      carry &= before ^ popped;
      nonzero |= after;
      short_of_depth |= digit[1] & ~after;
    }
    Plane blocked = nonzero & ~short_of_depth;
    ready_ = nonzero;
    full_ = blocked;
    for (const Plane& stage : stages) blocked &= stage;
    room_ = (nonzero | short_of_depth) & ~blocked;
    return true;
  }

  int held(int lane) const {
    int wavelets = 0;
    for (int stage = 0; stage < stages_; ++stage) wavelets += planes_[stage].has(lane) ? 1 : 0;
    for (int digit = 0; digit < digits_; ++digit)
      wavelets += planes_[stages_ + 2 * digit].has(lane) ? 1 << digit : 0;
    return wavelets;
  }

 private:
  Plane ready_;
  Plane room_;
  Plane full_;
  std::vector<Plane> planes_;  // The stages, then each digit of the count beside that of the depth.
  int stages_ = 0;
  int digits_ = 0;
  int cycles_to_settle_ = 0;
};

}  // namespace wsesim::fast
