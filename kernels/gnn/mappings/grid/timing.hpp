// A close estimate of the cycles of a finished plan. It follows each PE of one replica through its tables,
// and takes a collective to start when the last PE of its segment comes to it. It only picks among plans:
// reported cycles always come from running one.
#pragma once

#include "kernels/gnn/mappings/grid/blocks.hpp"

namespace wsesim {

double estimated_cycles(const GridPlan& plan, const Aggregation& work, EdgeLoop loop, const Machine& machine);

}  // namespace wsesim
