// Everything about a stencil's program that is the same on all PEs. Its axes are the mesh's x and y, and then
// the one inside a PE.
#pragma once

#include <optional>

#include "kernels/stencil/schedule/lane.hpp"
#include "kernels/stencil/schedule/memory.hpp"

namespace wsesim::stencil {

enum class Exchange : std::uint8_t { Auto, Neighbor, Multicast };

struct Choices {
  std::vector<int> block;  // Empty: the smallest that covers the grid.
  Exchange exchange = Exchange::Auto;
  std::optional<int> chunks;  // None: the fewest that fit.
  bool overlap = true;
  bool factor = true;
};

struct Plan {
  Workload work;
  Tiling tiling;
  Rotation rotation;
  bool multicast = false;
  bool overlap = true;
  Lowered lowered;
  std::vector<Lane> lanes;
  std::vector<std::vector<int>> waves;  // The lanes of a wave run at once, and the waves in turn.
  Depths updated;                       // What the chunks divide.
  int chunks = 1;
  std::vector<Halo> distinct_halos;  // Of the chunks: one for each shape.
  std::optional<Memory> memory;

  Depths chunk(int index) const;
};

// A choice that cannot be had is an InputError. A FitError names the chunks, mesh or depth that would fit.
Plan make_plan(const Workload& work, const Machine& machine, const Choices& choices);

}  // namespace wsesim::stencil
