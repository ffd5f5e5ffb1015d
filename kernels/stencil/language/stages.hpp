// From a stage as written to the stages of a Workload, each of which does one kind of work.
#pragma once

#include "kernels/stencil/language/workload.hpp"

namespace wsesim::stencil {

struct WrittenStage {
  Nodes nodes;
  std::vector<Output> updates;  // One with no cells gets all that its boundaries and the margin allow.
  std::vector<Output> assignments;
};

// The reductions come first, then the updates, and last the assignments. What a sweep over the grid needs of
// scalars alone is worked out before it. The workload's grid and fields must be set.
void add_stage(Workload& work, WrittenStage written, Triple margin = {});

// Refuses a workload that does no work, or has a number that its type cannot hold.
void check_workload(const Workload& work);

}  // namespace wsesim::stencil
