// One PE of a line multicasts to all the others, on one colour.
#pragma once

#include "kernels/collectives/line.hpp"
#include "sim/program.hpp"

namespace wsesim {

struct Broadcast {
  Line line;
  Color color{};
  int root = 0;

  void route(Program& program) const;
  // Every PE of the line runs this. The root's `data` ends up in everyone's.
  Task run(Pe& pe, Operand data) const;
};

}  // namespace wsesim
