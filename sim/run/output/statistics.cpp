#include "sim/run/output/statistics.hpp"

#include <algorithm>

namespace wsesim {

Statistics statistics_of(const Result& result) {
  Statistics found;
  PeCounters sum;
  for (std::size_t index = 0; index < result.pes.size(); ++index) {
    const PeCounters& pe = result.pes[index];
    sum.busy_cycles += pe.busy_cycles;
    sum.arithmetic_cycles += pe.arithmetic_cycles;
    sum.input_wait_cycles += pe.input_wait_cycles;
    sum.output_wait_cycles += pe.output_wait_cycles;
    if (pe.busy_cycles > found.busiest_pe_cycles) {
      found.busiest_pe = result.mesh.coord(index);
      found.busiest_pe_cycles = pe.busy_cycles;
    }
    for (const Direction link : kLinkDirections) {
      if (pe.link_wavelets[index_of(link)] <= found.busiest_link_wavelets) continue;
      found.busiest_link_from = result.mesh.coord(index);
      found.busiest_link_direction = link;
      found.busiest_link_wavelets = pe.link_wavelets[index_of(link)];
    }
  }
  found.mean_busy_cycles = static_cast<double>(sum.busy_cycles) / static_cast<double>(result.pes.size());
  if (const std::int64_t all = result.cycles * std::ssize(result.pes); all > 0) {
    const auto share = [all](std::int64_t cycles) {
      return static_cast<double>(cycles) / static_cast<double>(all);
    };
    found.time = {.arithmetic = share(sum.arithmetic_cycles),
                  .overhead = share(sum.busy_cycles - sum.arithmetic_cycles),
                  .input_wait = share(sum.input_wait_cycles),
                  .output_wait = share(sum.output_wait_cycles),
                  .idle = share(all - sum.busy_cycles - sum.input_wait_cycles - sum.output_wait_cycles)};
  }
  return found;
}

Energy energy_of(const Machine& machine, const Result& result, std::int64_t job_cycles,
                 std::int64_t resting_cycles) {
  Energy energy = estimate_energy(machine, result);
  const auto scale = [&](std::int64_t cycles) {
    return result.cycles > 0 ? static_cast<double>(cycles) / static_cast<double>(result.cycles) : 1;
  };
  energy.idle *= scale(job_cycles);
  for (double* part : {&energy.compute, &energy.sram, &energy.fabric})
    *part *= scale(job_cycles - resting_cycles);
  return energy;
}

const Bound* tightest_bound(const Report& report) {
  return report.bounds.empty() ? nullptr : &*std::ranges::max_element(report.bounds, {}, &Bound::cycles);
}

}  // namespace wsesim
