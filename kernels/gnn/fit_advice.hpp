// Refusing a resident workload that does not fit, and saying what would. Both take little time and memory,
// however large the workload is.
#pragma once

#include "kernels/gnn/mappings/mapping.hpp"
#include "kernels/graph/load.hpp"

namespace wsesim {

// Throws a FitError if the sizes in `graph` alone show that a large graph cannot fit, so that it need not be
// loaded. `work` has no graph yet. With layers, only x is counted.
void require_room(const GraphConfig& graph, const Aggregation& work, bool has_layers, const Machine& machine);
// The same for a graph that has been loaded, before it is placed.
void require_room(const Aggregation& work, bool has_layers, const Machine& machine);

// Sentences to follow a FitError's own. They name a placement or a mesh that would fit, as far as a few
// trials can find one.
std::string what_would_fit(const MappingKeys& mapping, const Aggregation& work, EdgeLoop loop,
                           const PlacementConfig& placing, const Machine& machine);

}  // namespace wsesim
