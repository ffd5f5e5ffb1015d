// Everything about a stencil's program that is the same on all PEs. Its axes are the mesh's x and y, and then
// the one inside a PE.
#pragma once

#include <optional>

#include "kernels/stencil/schedule/lanes.hpp"
#include "kernels/stencil/schedule/memory.hpp"

namespace wsesim::stencil {

enum class Blocks : std::uint8_t { Auto, Even, Uneven };
enum class Halos : std::uint8_t { Auto, Kept, Resent };
enum class Turns : std::uint8_t { Auto, InTurn, Together };

struct Choices {
  std::vector<int> block;  // Empty: the smallest that covers the grid.
  Blocks blocks = Blocks::Auto;
  bool fold = false;
  Exchange exchange = Exchange::Auto;
  Turns directions = Turns::Auto;
  Halos halos = Halos::Auto;
  int steps_per_exchange = 1;
  std::optional<int> chunks;  // None: the fewest that fit.
  bool overlap = true;
  bool factor = true;
};

struct Plan {
  Workload work;
  Tiling tiling;
  Passes passes;
  Lanes lanes;
  std::optional<Rotation> rotation;
  bool is_padded = false;
  bool keeps_halos = false;
  bool overlap = true;
  bool directions_overlap = false;
  int chunks = 1;
  std::optional<Memory> memory;
};

// A choice that cannot be had is an InputError. A FitError names the chunks, mesh or depth that would fit.
Plan make_plan(const Workload& work, const Machine& machine, const Choices& choices);

}  // namespace wsesim::stencil
