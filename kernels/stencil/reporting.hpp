// What a stencil run says about itself: its plan before it runs, and its speed in the field's units after.
#pragma once

#include "kernels/stencil/schedule/plan.hpp"
#include "kernels/stencil/step_counter.hpp"

namespace wsesim::stencil {

// `work` is as written, and the plan's is transposed by `order`.
void report_plan(const Workload& work, Triple order, const Plan& plan, Mesh mesh, Report& report);

void report_choices(const Choices& asked, const Plan& plan, Report& report);
// What the work needs under any plan.
void report_needs(const Workload& work, const RunSettings& settings, Report& report);

void report_speed(const Plan& plan, Host& host, const StepCounter& counter, int verified_steps);

}  // namespace wsesim::stencil
