// All the routes of a stencil: the lanes of its halos, and the way of its all-reduce.
//
// An all-reduce goes from neighbour to neighbour, along each row to one column and along that to one PE,
// which then multicasts the result over the mesh.
#pragma once

#include "kernels/stencil/schedule/lane.hpp"
#include "kernels/stencil/schedule/passes.hpp"

namespace wsesim::stencil {

enum class Exchange : std::uint8_t { Auto, Neighbor, Multicast };

struct Lanes {
  bool multicast = false;
  std::vector<Lane> all;           // Those that carry halos come first.
  std::optional<Color> broadcast;  // If there is an all-reduce over more than one PE.
  Coord meeting;                   // Where its totals are complete.

  const Lane& between_neighbors(Direction direction) const;
  // The route of the broadcast at a place on the mesh.
  Route broadcast_route(const Tiling& tiling, Coord pe) const;
};

// Gives each pass one wave with the lanes that it uses. Where each stage cannot have the lanes that suit it
// best, they share the widest.
Lanes plan_lanes(const Workload& work, const Machine& machine, const Tiling& tiling, Exchange wanted,
                 Passes& passes);

}  // namespace wsesim::stencil
