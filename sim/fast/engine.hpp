// The fast engine: the rule of docs/timing-model.md, applied to 256 PEs at a time.
#pragma once

#include "sim/result.hpp"

namespace wsesim {

Result run_fast(const Program& program, const EngineOptions& options = {});

}  // namespace wsesim
