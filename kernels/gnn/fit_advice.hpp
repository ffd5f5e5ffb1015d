// What to tell a user whose aggregation does not fit.
#pragma once

#include "kernels/gnn/mappings/mapping.hpp"

namespace wsesim {

// Sentences to follow a FitError's own, which name a placement or a mesh that would fit.
std::string what_would_fit(const MappingKeys& mapping, const Aggregation& work, EdgeLoop loop,
                           const PlacementConfig& placing, Machine machine);

}  // namespace wsesim
