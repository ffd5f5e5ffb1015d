// A row or column of PEs, halved again and again. At depth d it has 2^d segments, each inside one of the
// depth before. The grid mapping keeps a vertex's traffic within a segment that holds the vertex and all its
// neighbours.
#pragma once

#include <algorithm>
#include <bit>

#include "sim/core/types.hpp"

namespace wsesim {

constexpr int kMaxDepth = 6;
// The most depths that one line uses. One whose segments are single PEs does not count.
constexpr int kMaxTiers = 5;

// The greatest depth at which every segment of a line has a PE.
inline int deepest_on(int length) {
  return std::min(kMaxDepth, static_cast<int>(std::bit_width(static_cast<unsigned>(length))) - 1);
}
inline int segment_of(int position, int length, int depth) { return (position << depth) / length; }
inline int segment_start(int segment, int length, int depth) {
  return divide_up(segment * length, 1 << depth);
}

// The greatest depth at which two positions lie in one segment.
inline int shared_depth(int a, int b, int length) {
  const auto differing =
      static_cast<unsigned>(segment_of(a, length, kMaxDepth) ^ segment_of(b, length, kMaxDepth));
  return kMaxDepth - static_cast<int>(std::bit_width(differing));
}

}  // namespace wsesim
