#pragma once

#include "sim/simulation.hpp"

namespace wsesim::systemc {

// Opens `engine` in a forked child, and returns a simulation that passes every call on to it. Progress, the
// timeline and errors come back. The engine must not enter OpenMP, whose threads do not survive a fork.
std::unique_ptr<Simulation> open_in_child(Engine engine, const Program& program,
                                          const EngineOptions& options);

}  // namespace wsesim::systemc
