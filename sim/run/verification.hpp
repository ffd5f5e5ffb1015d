// Compares a run's outputs with a reference. Each output has a bound of its own. The one that is kept is the
// output that comes nearest to its bound, or goes furthest past it.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>

namespace wsesim {

struct Verification {
  double max_error = 0;
  double tolerance = 0;
  double share_of_bound = 0;  // Above 1, the run fails.
  std::int64_t outputs = 0;   // Those that were compared.
  std::int64_t unchecked = 0;
  double largest_error = 0;
  double largest_reference = 0;
  std::string worst = "an output";  // "y[12, 3]"
  std::string covers;               // If the outputs are not those of the whole job: "the first 8 steps".

  // No output that was compared is off by more than its bound.
  bool passed() const { return share_of_bound <= 1; }
  bool verified() const { return passed() && unchecked == 0 && outputs > 0; }
  double max_relative_error() const { return largest_error == 0 ? 0 : largest_error / largest_reference; }

  // Counts outputs that nothing can be said about. A run with any is not verified.
  void skip(std::int64_t count = 1) { unchecked += count; }

  // Returns whether this output is now the worst, so that the caller can name it in `worst`. It is skipped if
  // the reference or the bound is not finite. Otherwise a simulated NaN is as far off as can be.
  bool compare(double simulated, double reference, double bound) {
    if (!std::isfinite(reference + bound)) {
      skip();
      return false;
    }
    ++outputs;
    const double error = std::abs(simulated - reference);
    largest_error = std::max(largest_error, error);
    largest_reference = std::max(largest_reference, std::abs(reference));
    if (error <= share_of_bound * bound) return false;
    constexpr double kFarOut = 1e300;
    const double share = error < bound * kFarOut ? error / bound : kFarOut;
    if (share <= share_of_bound) return false;
    share_of_bound = share;
    max_error = error;
    tolerance = bound;
    return true;
  }

  void merge(const Verification& other) {
    outputs += other.outputs;
    unchecked += other.unchecked;
    largest_error = std::max(largest_error, other.largest_error);
    largest_reference = std::max(largest_reference, other.largest_reference);
    if (other.share_of_bound <= share_of_bound) return;
    max_error = other.max_error;
    tolerance = other.tolerance;
    share_of_bound = other.share_of_bound;
    worst = other.worst;
  }
};

}  // namespace wsesim
