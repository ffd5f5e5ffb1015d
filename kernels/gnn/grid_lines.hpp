// The order in which the grid mapping's vertices travel: along the columns as sources, and along the rows as
// destinations. A line has *tiers*. The first spans it, and each further one cuts it into shorter segments
// that work side by side. A vertex travels in the last tier in which one segment holds its owner and all its
// entries.
#pragma once

#include <vector>

#include "kernels/gnn/mapping.hpp"

namespace wsesim {

// Positions along an axis of the whole mesh.
struct Extent {
  std::uint16_t low = 0xffff;
  std::uint16_t high = 0;

  bool empty() const { return low > high; }
  void reach(int position) {
    low = std::min(low, static_cast<std::uint16_t>(position));
    high = std::max(high, static_cast<std::uint16_t>(position));
  }
};

// Where a vertex's owner and entries lie. One with no entries has an empty span, and does not travel.
struct GridReach {
  Extent as_source;       // Mesh rows.
  Extent as_destination;  // Mesh columns.
};

// The depth of each tier, ascending from 0. See segments.hpp.
using TierDepths = std::vector<int>;

// One segment of one tier.
struct LineSegment {
  int tier = 0;
  int first = 0;            // Its first position on the line.
  std::vector<int> starts;  // Where each of its PEs' items begin, and the end.
  // A PE numbers the items of its segments one tier after another. Those of this one begin here.
  int offset = 0;

  int length() const { return static_cast<int>(starts.size()) - 1; }
};

struct LineOrder {
  // `forward` is South for the sources, and East for the destinations.
  LineOrder(Direction forward, TierDepths depths, const Placement& placement, Mesh replica,
            const std::vector<GridReach>& reach);

  // Among the segments of a line.
  int segment_index(int tier, int position) const;
  // How many items a PE handles.
  int items(int line, int position) const;
  int most_items() const;

  TierDepths depths;
  int length;
  std::vector<std::vector<LineSegment>> segments;  // Of each line, tier after tier.
  std::vector<int> rank;                           // Of each vertex that travels, as its PEs number it.
  std::vector<std::vector<std::uint32_t>>
      members;  // Of each PE, by tier. Those that do not travel come last.
};

}  // namespace wsesim
