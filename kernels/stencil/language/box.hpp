// Offsets and boxes of grid cells. A 2D grid is one cell deep in z.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

namespace wsesim::stencil {

constexpr int kAxes = 3;
using Triple = std::array<int, kAxes>;  // x, y, z

// The cells from `low` up to, but not including, `high`.
struct Box {
  Triple low{};
  Triple high{};

  int size(int axis) const { return std::max(0, high[axis] - low[axis]); }
  std::int64_t cells() const { return std::int64_t{size(0)} * size(1) * size(2); }
  bool empty() const { return cells() == 0; }
  bool spans(int axis, int position) const { return position >= low[axis] && position < high[axis]; }

  Box shifted(Triple by) const {
    Box box = *this;
    for (int axis = 0; axis < kAxes; ++axis) {
      box.low[axis] += by[axis];
      box.high[axis] += by[axis];
    }
    return box;
  }
  friend auto operator<=>(const Box&, const Box&) = default;
};

inline Box intersection(Box a, const Box& b) {
  for (int axis = 0; axis < kAxes; ++axis) {
    a.low[axis] = std::max(a.low[axis], b.low[axis]);
    a.high[axis] = std::min(a.high[axis], b.high[axis]);
  }
  return a.empty() ? Box{} : a;
}

// The smallest box that holds both.
inline Box hull(Box a, const Box& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  for (int axis = 0; axis < kAxes; ++axis) {
    a.low[axis] = std::min(a.low[axis], b.low[axis]);
    a.high[axis] = std::max(a.high[axis], b.high[axis]);
  }
  return a;
}

// How far something reads below and above a cell on each axis. Never negative.
struct Reach {
  Triple below{};
  Triple above{};

  void include(Triple offset) {
    for (int axis = 0; axis < kAxes; ++axis) {
      below[axis] = std::max(below[axis], -offset[axis]);
      above[axis] = std::max(above[axis], offset[axis]);
    }
  }
  void include(const Reach& other) {
    include(other.above);
    include(Triple{-other.below[0], -other.below[1], -other.below[2]});
  }
  Box around(Box box) const {
    for (int axis = 0; axis < kAxes; ++axis) {
      box.low[axis] -= below[axis];
      box.high[axis] += above[axis];
    }
    return box;
  }
  // The cells of a box from which it stays inside.
  Box within(const Box& box) const {
    return intersection(box.shifted(below), box.shifted({-above[0], -above[1], -above[2]}));
  }
};

// A position on a periodic axis.
constexpr int wrapped(int position, int length) { return (position % length + length) % length; }

}  // namespace wsesim::stencil
