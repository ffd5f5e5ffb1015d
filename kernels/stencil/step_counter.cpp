#include "kernels/stencil/step_counter.hpp"

#include <algorithm>
#include <cmath>

namespace wsesim::stencil {

StepCounter::StepCounter(std::int64_t steps, bool may_extrapolate, int warm_up) : steps_(steps) {
  const int first = std::max(2, warm_up);
  const bool saves_time = steps > 8 * first;  // The three shortest trials add up to 7 times the first.
  simulated_steps_ = may_extrapolate && saves_time ? first : static_cast<int>(steps);
}

bool StepCounter::needs_more_after(std::int64_t cycles) {
  trials_.push_back({simulated_steps_, cycles});
  if (!extrapolates() || is_steady() || (trials_.size() > 2 && simulated_steps_ >= kMostSteps)) return false;
  simulated_steps_ = static_cast<int>(std::min<std::int64_t>(2 * simulated_steps_, steps_));
  return true;
}

double StepCounter::price_before(std::size_t trial) const {
  const Trial shorter = trials_[trial - 1];
  return static_cast<double>(trials_[trial].cycles - shorter.cycles) / (trials_[trial].steps - shorter.steps);
}

bool StepCounter::is_steady() const {
  constexpr double kTolerance = 0.002;
  if (trials_.size() < 3) return false;
  const double price = price_before(trials_.size() - 1);
  return std::abs(price - price_before(trials_.size() - 2)) <= kTolerance * price;
}

double StepCounter::cycles_per_step() const {
  return extrapolates() ? price_before(trials_.size() - 1)
                        : static_cast<double>(trials_.back().cycles) / static_cast<double>(steps_);
}

std::int64_t StepCounter::whole_cycles() const {
  return trials_.back().cycles +
         std::llround(cycles_per_step() * static_cast<double>(steps_ - simulated_steps_));
}

}  // namespace wsesim::stencil
