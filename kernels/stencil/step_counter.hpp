// Chooses how many steps to simulate. A long run is simulated for 2, 4, 8, ... steps, each time from the
// start, until the steps that two doublings add cost the same. The rest are then charged at that price.
#pragma once

#include "sim/run/host.hpp"

namespace wsesim::stencil {

class StepCounter {
 public:
  // The first `warm_up` steps may cost more than the rest, and the steps repeat with a `period`.
  StepCounter(std::int64_t steps, bool may_extrapolate, int warm_up, int period);

  // The host begins with the program of simulated_steps(), and ends with the result of the last trial.
  void run(Host& host, const std::function<Program(int steps)>& program_of);

  int simulated_steps() const { return simulated_steps_; }
  bool extrapolates() const { return simulated_steps_ < steps_; }
  // In cycles, if it extrapolates.
  std::optional<double> price_of_a_step() const;

 private:
  struct Trial {
    int steps;
    std::int64_t cycles;
    Counts counts;
  };
  double price_before(std::size_t trial) const;
  bool is_steady() const;

  std::int64_t steps_;
  int simulated_steps_;
  std::vector<Trial> trials_;
};

}  // namespace wsesim::stencil
