#pragma once

#include "sim/program.hpp"

namespace wsesim::testing {

struct RandomProgram {
  Program program;
  bool numerics = true;
};

// A random program on a random machine. Most run to their end. A few deadlock or reroute too early, which
// puts the diagnosis to the same test.
RandomProgram random_program(std::uint64_t seed);

}  // namespace wsesim::testing
