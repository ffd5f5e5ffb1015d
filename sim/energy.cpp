#include "sim/energy.hpp"

namespace wsesim {

Energy estimate_energy(const Machine& machine, const Result& result) {
  const EnergyPrices& prices = machine.energy;
  const auto joules = [](std::int64_t events, double picojoules) {
    return static_cast<double>(events) * picojoules * 1e-12;
  };
  const double seconds = static_cast<double>(result.cycles) / machine.clock_hz;
  return {.idle = prices.idle_watts_per_pe * static_cast<double>(result.mesh.size()) * seconds,
          .compute = joules(result.activity.float_operations, prices.float_operation_pj) +
                     joules(result.activity.scalar_instructions, prices.scalar_instruction_pj),
          .sram = joules(result.activity.sram_bytes, prices.sram_byte_pj),
          .fabric = joules(result.wavelet_hops(), prices.hop_pj)};
}

}  // namespace wsesim
