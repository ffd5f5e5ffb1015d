// What a stencil run says about itself: its plan before it runs, and its speed in the field's units after.
#pragma once

#include "kernels/stencil/schedule/roles.hpp"
#include "sim/run/host.hpp"

namespace wsesim::stencil {

struct StepsDone {
  int simulated = 0;
  int verified = 0;
  std::optional<double> price;  // Of each of the others, in cycles.
};

// In all of these `work` is as written, and the plan's is transposed by `order`.
void report_plan(const Workload& work, Triple order, const Plan& plan, const RunSettings& settings,
                 Report& report);
// Sets the useful work, the floor and the bound of so many steps.
void report_needs(const Workload& work, std::int64_t steps, StepBound bound, const RunSettings& settings,
                  Report& report);
void report_stop(int steps, bool holds, Report& report);
void report_speed(const Workload& work, const Plan& plan, Host& host, const StepsDone& done);

}  // namespace wsesim::stencil
