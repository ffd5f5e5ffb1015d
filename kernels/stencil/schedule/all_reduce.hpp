// One PE's part in the reductions of a stage, before and after it has gone through its own cells.
#pragma once

#include "kernels/stencil/schedule/script.hpp"

namespace wsesim::stencil {

Script clear_totals(const Plan& plan, const Stage& stage);
// lanes.hpp has the way that the totals take.
Script all_reduce(const Plan& plan, const Stage& stage, Coord at);

}  // namespace wsesim::stencil
