// What the summary and the figures both say about a run, worked out once.
#pragma once

#include "sim/energy.hpp"
#include "sim/result.hpp"
#include "sim/run/report.hpp"

namespace wsesim {

// Shares of all PE-cycles. They add up to 1.
struct TimeShares {
  double arithmetic = 0;
  double overhead = 0;
  double input_wait = 0;
  double output_wait = 0;
  double idle = 1;
};

struct Statistics {
  TimeShares time;
  Coord busiest_pe;
  std::int64_t busiest_pe_cycles = 0;
  double mean_busy_cycles = 0;
  Coord busiest_link_from;
  Direction busiest_link_direction = East;
  std::int64_t busiest_link_wavelets = 0;
};

Statistics statistics_of(const Result& result);

// For a job that is longer than what was simulated, at the same mean power but for its `resting_cycles`.
Energy energy_of(const Machine& machine, const Result& result, std::int64_t job_cycles,
                 std::int64_t resting_cycles = 0);

// The bound that asks for the most cycles, or null.
const Bound* tightest_bound(const Report& report);

}  // namespace wsesim
