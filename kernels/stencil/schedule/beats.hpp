// What one PE sends and receives on one lane for one chunk. All PEs go through the same list of beats in the
// same order, and a beat's send meets the receive of the same beat, so the exchange cannot deadlock.
#pragma once

#include "kernels/stencil/schedule/plan.hpp"

namespace wsesim::stencil {

// Cells of a field, counted from the origin of the PE in hand.
struct Parcel {
  int field = 0;
  Box cells;
  bool wanted = true;  // A multicast also reaches PEs that do not read it.
};

struct Beat {
  std::optional<Parcel> sent;
  std::optional<Parcel> received;
  bool hands_over = false;  // The last beat of this PE's turn as a root.
};

std::vector<Beat> beats_of(const Lane& lane, Coord at, const Halo& halo);

// The most PEs that a halo spans. The last block may be narrow, which can add one.
int hops_for(const Tiling& tiling, int axis, int radius);

}  // namespace wsesim::stencil
