#pragma once

#include "sim/run/registry.hpp"

namespace wsesim {

// `run.engine: systemc`, with the keys of its waveform.
EngineType systemc_engine();

}  // namespace wsesim
