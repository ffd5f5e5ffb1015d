// Chooses how many steps to simulate. A long run is simulated for 2, 4, 8, ... steps, each time from the
// start, until the steps that two doublings add cost the same. The rest are then counted at that price.
#pragma once

#include <cstdint>
#include <vector>

namespace wsesim::stencil {

class StepCounter {
 public:
  static constexpr int kMostSteps = 256;  // Of one trial.

  // The first `warm_up` steps may cost more than the rest.
  StepCounter(std::int64_t steps, bool may_extrapolate, int warm_up);

  int simulated_steps() const { return simulated_steps_; }
  // Takes the cycles of simulated_steps(). Returns true if that has grown, and must be simulated again.
  bool needs_more_after(std::int64_t cycles);

  bool extrapolates() const { return simulated_steps_ < steps_; }
  bool is_steady() const;
  // The price of a further step, or the mean if all steps ran.
  double cycles_per_step() const;
  std::int64_t whole_cycles() const;

 private:
  struct Trial {
    int steps;
    std::int64_t cycles;
  };
  double price_before(std::size_t trial) const;

  std::int64_t steps_;
  int simulated_steps_;
  std::vector<Trial> trials_;
};

}  // namespace wsesim::stencil
