// The reference answer, in f64, with a bound for each output. It works a patch of columns at a time on all
// threads, and holds whole grids only between the steps of a longer run.
#pragma once

#include <functional>
#include <span>

#include "kernels/stencil/language/workload.hpp"
#include "sim/run/verification.hpp"

namespace wsesim::stencil {

// Gives the cells of a field from `first` along z. It is called from any thread.
using FieldReader = std::function<void(int field, Triple first, std::span<float>)>;

// Runs `steps` from the fields of `start`, and compares every updated field with `end`. An output that
// overflows, or divides by what may be zero, is skipped. `work` was transposed by `order`, which its cells'
// names undo.
Verification compare_with_reference(const Workload& work, Triple order, int steps, const FieldReader& start,
                                    const FieldReader& end);

// The memory that this takes for whole grids.
std::int64_t reference_bytes(const Workload& work, int steps);

}  // namespace wsesim::stencil
