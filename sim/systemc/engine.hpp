// The readable engine: clocked SystemC modules that follow docs/timing-model.md line by line.
#pragma once

#include "sim/result.hpp"

namespace wsesim {

// Whether this build has the engine. If not, run_systemc() says what to install.
bool has_systemc();

// It simulates in a child process, so what a task writes outside its PE's memory is lost.
Result run_systemc(const Program& program, const EngineOptions& options = {});

}  // namespace wsesim
