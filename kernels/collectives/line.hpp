#pragma once

#include "fabric/direction.hpp"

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

}  // namespace wsesim
