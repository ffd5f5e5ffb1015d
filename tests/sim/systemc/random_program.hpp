#pragma once

#include "tests/sim/systemc/dice.hpp"
#include "tests/support/agreement.hpp"

namespace wsesim::testing {

struct RandomProgram {
  Program program;
  bool numerics = true;
  HostScript host;
};

Machine random_machine(Dice& dice);
// A corner of a tile, if the mesh has several. Engines are most likely to differ there.
Coord random_focus(Dice& dice, Mesh mesh);

// A random program with strict checks, on a random machine. Most run to their end. A few deadlock or reroute
// too early, which puts the diagnosis to the same test. Its host starts some PEs only at a pause.
RandomProgram random_program(std::uint64_t seed);

// One with Checks::OnUse, which draws on all that compiled programs can do: raw memory that live operations
// share, control tasks, FIFOs, teardown, swaps, merges, rebinding and the host's streams. Its sends and
// receives match only roughly, so most end with work left.
RandomProgram random_unruly_program(std::uint64_t seed);

}  // namespace wsesim::testing
