#include "kernels/gnn/grid_lines.hpp"

#include "kernels/placement/segments.hpp"

namespace wsesim {

LineOrder::LineOrder(Direction forward, TierDepths tier_depths, const Placement& placement, Mesh replica,
                     const std::vector<GridReach>& reach)
    : depths(std::move(tier_depths)),
      length(forward == East ? replica.width : replica.height),
      segments(replica.size() / length),
      rank(reach.size()),
      members(replica.size()) {
  const int whole = forward == East ? placement.units.width : placement.units.height;
  const auto tiers = static_cast<int>(depths.size());
  std::vector<std::uint8_t> tier_of(reach.size(), tiers);
  for (std::uint32_t vertex = 0; vertex < reach.size(); ++vertex) {
    members[replica.index(fold(placement.at(vertex), placement.units, replica))].push_back(vertex);
    const Extent span = forward == East ? reach[vertex].as_destination : reach[vertex].as_source;
    if (span.empty()) continue;
    const int depth = shared_depth(span.low * length / whole, span.high * length / whole, length);
    tier_of[vertex] = std::ranges::upper_bound(depths, depth) - depths.begin() - 1;
  }
  for (std::vector<std::uint32_t>& own : members)
    std::ranges::stable_sort(own, {}, [&](std::uint32_t vertex) { return tier_of[vertex]; });

  for (int line = 0; line < std::ssize(segments); ++line) {
    for (int tier = 0; tier < tiers; ++tier) {
      for (int index = 0; index < 1 << depths[tier]; ++index) {
        LineSegment segment{tier, segment_start(index, length, depths[tier]), {0}};
        if (tier > 0) {
          const LineSegment& outer = segments[line][segment_index(tier - 1, segment.first)];
          segment.offset = outer.offset + outer.starts.back();
        }
        for (int position = segment.first; position < segment_start(index + 1, length, depths[tier]);
             ++position) {
          int count = segment.starts.back();
          for (const std::uint32_t vertex :
               members[replica.index(forward == East ? Coord{position, line} : Coord{line, position})]) {
            if (tier_of[vertex] == tier) rank[vertex] = segment.offset + count++;
          }
          segment.starts.push_back(count);
        }
        segments[line].push_back(std::move(segment));
      }
    }
  }
}

int LineOrder::segment_index(int tier, int position) const {
  int index = segment_of(position, length, depths[tier]);
  for (int earlier = 0; earlier < tier; ++earlier) index += 1 << depths[earlier];
  return index;
}

int LineOrder::items(int line, int position) const {
  const LineSegment& last = segments[line][segment_index(static_cast<int>(depths.size()) - 1, position)];
  return last.offset + last.starts.back();
}

int LineOrder::most_items() const {
  int most = 0;
  for (const std::vector<LineSegment>& line : segments) {
    for (const LineSegment& segment : line) most = std::max(most, segment.offset + segment.starts.back());
  }
  return most;
}

}  // namespace wsesim
