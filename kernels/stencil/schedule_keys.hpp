// The keys that say how a stencil is laid out and run.
#pragma once

#include "kernels/stencil/schedule/plan.hpp"
#include "sim/core/parameters.hpp"
#include "sim/run/report.hpp"

namespace wsesim::stencil {

struct ScheduleKeys {
  Triple order{0, 1, 2};
  Choices choices;
  bool extrapolate = true;

  void declare(Parameters& p);
  void report_choices(const Plan& plan, Report& report) const;
};

}  // namespace wsesim::stencil
