// Annealing for the grid mapping, on one replica. A vertex moves along one axis at a time, which disturbs
// only half of its entries. It mostly moves near a neighbour, which may shorten the segments that the two
// travel in.
#pragma once

#include "kernels/gnn/mappings/grid/load.hpp"

namespace wsesim {

// Improves problem.start, which is for the whole mesh, as is the result.
VertexPes anneal_replica(const PlacementProblem& problem, const ReplicaCost& replica, double effort);

}  // namespace wsesim
