// One-hop routes from each PE of a line to the next, on two alternating colours, and the reduction along
// them.
#pragma once

#include <array>

#include "kernels/collectives/line.hpp"
#include "sim/program.hpp"

namespace wsesim {

struct Chain {
  Line line;
  std::array<Color, 2> colors{};

  void route(Program& program) const;
  Color incoming(int position) const { return colors[(position + 1) % 2]; }
  Color outgoing(int position) const { return colors[position % 2]; }

  // Every PE of the line runs this. The last PE's `data` becomes the sum, or maximum, of everyone's.
  Task reduce(Pe& pe, int position, Operand data, Opcode combine = Opcode::Add) const;
};

}  // namespace wsesim
