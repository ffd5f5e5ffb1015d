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

// Positions along a row or column.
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
  Extent as_source;       // Rows of PEs.
  Extent as_destination;  // Columns of PEs.
};

// The depth of each tier, ascending from 0. See segments.hpp.
using TierDepths = std::vector<int>;

// One segment in one stage.
struct LineSegment {
  int tier = 0;
  int first = 0;  // Its lowest position on the line.
  // A reduction starts and finishes at the end of its last owner. In every other tier of a row the owners are
  // therefore taken from the highest position down, so that it starts from the PEs that are free first.
  bool is_mirrored = false;
  std::vector<int> starts{0};  // Where each of its owners' items begin, and the end.
  // A PE numbers the items of its segments one stage after another. Those of this one begin here.
  int offset = 0;

  int length() const { return static_cast<int>(starts.size()) - 1; }
  int items() const { return starts.back(); }
  // The number of a position among its owners.
  int turn_of(int position) const { return is_mirrored ? first + length() - 1 - position : position - first; }
};

class LineOrder {
 public:
  static constexpr std::uint8_t kStaysHome = 0xff;

  // Puts all vertices in one round. `forward` is South for the sources, and East for the destinations.
  LineOrder(Direction forward, TierDepths depths, const Placement& scaled,
            const std::vector<GridReach>& reach);
  // Deals the vertices into rounds. The items of round r are numbered from r * `range` on.
  void deal(int rounds, int range, const std::vector<std::uint8_t>& round_of);

  int tiers() const { return static_cast<int>(depths.size()); }
  int stages() const { return rounds * tiers(); }
  // Which of the segments of a line holds `position` in that stage.
  int segment_index(int stage, int position) const;
  // One more than the highest number that a PE gives to an item.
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
  void number_items(int range);
  LineSegment number_segment(int line, int stage, int index, int range);

  Direction forward_;
  Mesh replica_;
  std::vector<int> segments_before_{
      0};  // For each tier, the segments before it in a round. Then their total.
};

}  // namespace wsesim
