// What a machine offers to a program, and checks of what a program will need while it runs. With those,
// `check` refuses all that `run` would.
#pragma once

#include "sim/program.hpp"

namespace wsesim {

// In ascending order.
std::vector<Color> colors_with_switches(const FabricDescription& fabric);

// Throws a FitError unless the PE can have an asynchronous operation on each of these colours at once. One
// that both receives and sends counts as a send. Call it once the PE is routed: a colour with no queue is
// left out.
void require_microthreads(const Program& program, Coord at, ColorSet receives, ColorSet sends);

}  // namespace wsesim
