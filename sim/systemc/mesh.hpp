#pragma once

#include "sim/result.hpp"

namespace wsesim::systemc {

// Wires up the modules and clocks them until nothing moves. SystemC allows this once in a process.
Result simulate(const Program& program, const EngineOptions& options);

}  // namespace wsesim::systemc
