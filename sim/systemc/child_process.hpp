#pragma once

#include "sim/result.hpp"

namespace wsesim::systemc {

// Runs `engine` in a forked child, and gives back its progress, timeline and result, or throws its error.
// The engine must not enter OpenMP, whose threads do not survive a fork.
Result run_in_child(Engine engine, const Program& program, const EngineOptions& options);

}  // namespace wsesim::systemc
