#pragma once

#include "sim/simulation.hpp"

namespace wsesim::systemc {

// Wires up the modules in this process, which SystemC allows only once.
std::unique_ptr<Simulation> open_mesh(const Program& program, const EngineOptions& options);

}  // namespace wsesim::systemc
