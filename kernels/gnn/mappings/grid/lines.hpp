// The order in which the grid mapping's vertices travel: along the columns as sources, and along the rows as
// destinations. A line has *tiers*. The first spans it, and each further one cuts it into shorter segments
// that work side by side. A vertex travels in the last tier in which one segment holds its owner and all its
// entries.
//
// The vertices may also be dealt into *rounds*, each of which goes through all the tiers. One tier of one
// round is a *stage*.
#pragma once

#include <vector>

#include "kernels/gnn/mappings/mapping.hpp"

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

// One segment in one stage.
struct LineSegment {
  int tier = 0;
  int first = 0;  // Its lowest position on the line.
  // A reduction sets out from its last owner's end, and finishes there too. So every other tier of a row
  // takes its owners from the highest position down, and sets out from the PEs that are free first.
  bool is_mirrored = false;
  std::vector<int> starts{0};  // Where each of its owners' items begin, and the end.
  // A PE numbers the items of its segments one stage after another. Those of this one begin here.
  int offset = 0;

  int length() const { return static_cast<int>(starts.size()) - 1; }
  int items() const { return starts.back(); }
  // Among its owners.
  int turn_of(int position) const { return is_mirrored ? first + length() - 1 - position : position - first; }
};

class LineOrder {
 public:
  static constexpr std::uint8_t kStaysHome = 0xff;

  // All in one round. `forward` is South for the sources, and East for the destinations.
  LineOrder(Direction forward, TierDepths depths, const Placement& placement, Mesh replica,
            const std::vector<GridReach>& reach);
  // Deals the vertices into rounds. The items of round r are numbered from r * `window` on.
  void deal(int rounds, int window, const std::vector<std::uint8_t>& round_of);

  int tiers() const { return static_cast<int>(depths.size()); }
  int stages() const { return rounds * tiers(); }
  // Among the segments of a line.
  int segment_index(int stage, int position) const;
  // The end of the numbers of a PE's items.
  int items(int line, int position) const;
  int most_items() const;

  TierDepths depths;
  int rounds = 1;
  int length;
  std::vector<std::vector<LineSegment>> segments;   // Of each line, stage after stage.
  std::vector<std::uint8_t> stage_of;               // Of each vertex, or kStaysHome.
  std::vector<int> rank;                            // Of each vertex that travels, as its PEs number it.
  std::vector<std::vector<std::uint32_t>> members;  // Of each PE, by stage.

 private:
  void number_items(int window);
  LineSegment number_segment(int line, int stage, int index, int window);

  Direction forward_;
  Mesh replica_;
  std::vector<int> segments_before_{0};  // Each tier, in a round; and those of a whole round.
};

}  // namespace wsesim
