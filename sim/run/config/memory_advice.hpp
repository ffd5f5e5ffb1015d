#pragma once

#include <string>

#include "sim/run/config/config.hpp"

namespace wsesim {

// A sentence that names the keys with which this run would need less of the computer's memory.
std::string memory_advice(RunConfig& config);

}  // namespace wsesim
