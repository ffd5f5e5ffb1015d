// The host's own answer, in f64, with a bound for each output. It works a tile of columns at a time on all
// threads, and holds whole grids only between the steps of a longer run.
#pragma once

#include <functional>
#include <span>

#include "kernels/stencil/language/workload.hpp"

namespace wsesim::stencil {

// Gives the cells of a field from `first` along z. It is called from any thread.
using FieldReader = std::function<void(int field, Triple first, std::span<float>)>;

struct Comparison {
  std::int64_t outputs = 0;
  std::int64_t unbounded = 0;  // Outputs that overflow, or divide by what may be zero. They are not compared.
  // The output that comes nearest to its bound, or goes furthest past it.
  double share_of_bound = 0;
  double error = 0;
  double bound = 0;
  int field = 0;
  Triple cell{};
};

// Runs `steps` from the fields of `start`, and compares every updated field with `end`.
Comparison compare_with_reference(const Workload& work, int steps, const FieldReader& start,
                                  const FieldReader& end);

// The host memory that this takes for whole grids.
std::int64_t reference_bytes(const Workload& work, int steps);

}  // namespace wsesim::stencil
