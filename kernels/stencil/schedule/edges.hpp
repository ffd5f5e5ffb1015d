// The copies that keep the edges of a field right: what lies beyond the ends of its columns, and the cells
// that an update leaves alone.
#pragma once

#include "kernels/stencil/schedule/script.hpp"

namespace wsesim::stencil {

// Those that a PE makes before a pass.
Script edge_copies(const Plan& plan, const Pass& pass, Coord at);

}  // namespace wsesim::stencil
