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

std::vector<Beat> beats_of(const Plan& plan, const Lane& lane, Coord at, const Halo& halo);

// The wavelets of a root's echo that a filter drops, or 0 if the PE must receive them. A filter only counts,
// so they must be as many in every chunk.
int filtered_echo(const Plan& plan, const Lane& lane, Coord at);

// The most PEs that a halo spans. The last block may be narrow, which can add one.
int hops_for(const Tiling& tiling, int axis, int radius);

}  // namespace wsesim::stencil
