// What the summary and the figures both say about a run, worked out once.
#pragma once

#include "sim/run/host.hpp"

namespace wsesim {

// In joules, from counted events and the prices in the machine's description.
struct Energy {
  double idle = 0;  // Of the PEs of the mesh alone, not of the rest of the wafer.
  double compute = 0;
  double sram = 0;
  double fabric = 0;

  double total() const { return idle + compute + sram + fabric; }
};

Energy energy_of(const Machine& machine, double pe_cycles, const Counts& counts);

// Shares of all PE-cycles. They add up to 1.
struct TimeShares {
  double vector = 0;
  double overhead = 0;
  double input_wait = 0;
  double output_wait = 0;
  double idle = 1;
};

struct Statistics {
  // Of the whole job.
  double pe_cycles = 0;
  std::optional<Counts> counts;
  std::optional<TimeShares> shares;
  std::optional<Energy> energy;
  std::optional<double> useful_share_of_peak;
  // Of the simulated cycles.
  Coord busiest_pe;
  std::int64_t busiest_pe_cycles = 0;
  Coord busiest_link_from;
  Direction busiest_link_direction = East;
  std::int64_t busiest_link_wavelets = 0;
  bool covers_job = true;  // All of the job's cycles on the mesh were simulated.
};

Statistics statistics_of(const Host& host);

Coord fullest_pe(const Host& host);

// The bound that asks for the most cycles, or null.
const Bound* tightest_bound(const Report& report);

// 0 if there is no whole.
double ratio(auto part, auto whole) {
  return whole > 0 ? static_cast<double>(part) / static_cast<double>(whole) : 0;
}

}  // namespace wsesim
