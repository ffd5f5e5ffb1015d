#pragma once

#include <algorithm>

#include "pe/operand.hpp"

namespace wsesim {

// Consecutive PEs of a row or column, counted from `first` in the direction `forward`.
struct Line {
  Coord first;
  Direction forward = East;
  int length = 1;

  static Line row(Mesh mesh, int y) { return {{0, y}, East, mesh.width}; }
  static Line column(Mesh mesh, int x) { return {{x, 0}, South, mesh.height}; }

  Coord at(int position) const { return neighbor(first, forward, position); }
  Direction backward() const { return opposite(forward); }
  Line reversed() const { return {at(length - 1), backward(), length}; }
};

// Consecutive items, such as the feature vectors that a line's PEs own, in the order of their owners.
struct Items {
  int first = 0;
  int end = 0;

  int count() const { return std::max(0, end - first); }
  bool empty() const { return end <= first; }
  Items within(Items other) const { return {std::max(first, other.first), std::min(end, other.end)}; }
};

// An array that holds items of `width` elements each, with item `first` at element `offset`.
struct ItemArray {
  Buffer buffer;
  int width = 1;
  int first = 0;
  int offset = 0;

  Operand operator[](Items items) const {
    return buffer.slice(offset + (items.first - first) * width, items.count() * width);
  }
  // Fabric operands of its type. Two 16-bit values share a wavelet, so their width must be even.
  Operand sent(Color color) const { return send(color, kLikeOtherOperands, buffer.type).packed(packs()); }
  Operand received(Color color) const {
    return receive(color, kLikeOtherOperands, buffer.type).packed(packs());
  }
  bool packs() const { return bytes_of(buffer.type) == 2; }
};

}  // namespace wsesim
