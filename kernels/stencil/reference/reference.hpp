// The reference answer, in f64, with a bound for each output. It works a patch of columns at a time on all
// threads, and holds whole grids only for what a later stage or step reads.
#pragma once

#include "kernels/stencil/language/initial_values.hpp"
#include "kernels/stencil/reference/patch.hpp"
#include "sim/run/verification.hpp"

namespace wsesim::stencil {

struct State {
  FieldReader fields;
  std::vector<float> scalars;
};

// Some steps of a run, as the PEs did them.
struct Stretch {
  int first_step = 0;
  int steps = 1;
  State start;
  State end;
  std::span<const float> traces;  // [step, receiver], from step 0.
  std::int64_t sum_depth = 0;     // The most additions on a cell's way into a total.
};

// Runs those steps from the start, and compares with the end every field that changes, every named scalar and
// the traces. An output that overflows, or divides by what may be zero, is skipped. `work` was transposed by
// `order`, which its cells' names undo.
Verification compare_with_reference(const Workload& work, Triple order, const InitialValues& initial,
                                    const Stretch& stretch);

// The memory that this takes for whole grids.
std::int64_t reference_bytes(const Workload& work);

}  // namespace wsesim::stencil
