#include "kernels/stencil/step_counter.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::stencil {

StepCounter::StepCounter(std::int64_t steps, bool may_extrapolate, int warm_up, int period) : steps_(steps) {
  const int first = divide_up(std::max(2, warm_up), period) * period;
  const bool saves_time = steps > 8 * first;  // The three shortest trials add up to 7 times the first.
  simulated_steps_ = may_extrapolate && saves_time ? first : static_cast<int>(steps);
}

void StepCounter::run(Host& host, const std::function<Program(int steps)>& program_of) {
  while (true) {
    const Result& result = host.trial();
    trials_.push_back({simulated_steps_, result.cycles, counts_of(host.program(), result)});
    if (!extrapolates() || is_steady()) break;
    simulated_steps_ = static_cast<int>(std::min(std::int64_t{2} * simulated_steps_, steps_));
    host.load(program_of(simulated_steps_));
  }
  host.accept(extrapolates() ? fmt::format("{} steps", with_commas(simulated_steps_)) : "the steps");
  if (!extrapolates()) return;

  const Trial& shorter = trials_[trials_.size() - 2];
  const std::int64_t rest = steps_ - simulated_steps_;
  const double times = static_cast<double>(rest) / (simulated_steps_ - shorter.steps);
  host.charge({fmt::format("{} more steps", with_commas(rest)), Basis::Extrapolated,
               std::llround(*price_of_a_step() * static_cast<double>(rest)),
               Counts{}.add(trials_.back().counts, times).add(shorter.counts, -times)});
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

std::optional<double> StepCounter::price_of_a_step() const {
  return extrapolates() ? std::optional(price_before(trials_.size() - 1)) : std::nullopt;
}

}  // namespace wsesim::stencil
