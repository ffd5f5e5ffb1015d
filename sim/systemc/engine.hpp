// The readable engine: clocked SystemC modules that follow docs/timing-model.md line by line.
#pragma once

#include "sim/simulation.hpp"

namespace wsesim {

// Whether this build has the engine. If not, open_systemc() says what to install.
bool has_systemc();

// It simulates in a child process, so what a task writes outside its PE's memory is lost.
std::unique_ptr<Simulation> open_systemc(const Program& program, const EngineOptions& options = {});

inline Result run_systemc(const Program& program, const EngineOptions& options = {}) {
  return run_to_end(open_systemc, program, options);
}

}  // namespace wsesim
