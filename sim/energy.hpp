// An estimate of a run's energy, from counted events and the prices in the machine's description.
#pragma once

#include "sim/result.hpp"

namespace wsesim {

// In joules.
struct Energy {
  double idle = 0;  // Of the PEs of the mesh alone, not of the rest of the wafer.
  double compute = 0;
  double sram = 0;
  double fabric = 0;

  double total() const { return idle + compute + sram + fabric; }
};

Energy estimate_energy(const Machine& machine, const Result& result);

}  // namespace wsesim
