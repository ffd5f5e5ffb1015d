// The routes of an unruly program: short flows near one place of the mesh, with every feature of a router.
#pragma once

#include <map>

#include "sim/program.hpp"
#include "tests/sim/systemc/dice.hpp"

namespace wsesim::testing {

// The routing of each colour, by PE number.
using UnrulyRoutes = std::map<std::size_t, std::map<Color, Routing>>;

// They use the colours below `colors`.
UnrulyRoutes draw_unruly_routes(Dice& dice, Mesh mesh, int colors);

}  // namespace wsesim::testing
