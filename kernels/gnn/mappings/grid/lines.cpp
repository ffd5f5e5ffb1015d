#include "kernels/gnn/mappings/grid/lines.hpp"

#include "kernels/gnn/mappings/grid/segments.hpp"

namespace wsesim {

LineOrder::LineOrder(Direction forward, TierDepths tier_depths, const Placement& scaled,
                     const std::vector<GridReach>& reach)
    : depths(std::move(tier_depths)),
      length(forward == East ? scaled.units.width : scaled.units.height),
      segments(scaled.units.size() / length),
      stage_of(reach.size(), kStaysHome),
      rank(reach.size()),
      members(scaled.units.size()),
      forward_(forward),
      replica_(scaled.units) {
  for (const int depth : depths) segments_before_.push_back(segments_before_.back() + (1 << depth));
  for (std::uint32_t vertex = 0; vertex < reach.size(); ++vertex) {
    members[scaled.pe[vertex]].push_back(vertex);
    const Extent span = forward == East ? reach[vertex].as_destination : reach[vertex].as_source;
    if (span.empty()) continue;
    const int depth = shared_depth(span.low, span.high, length);
    stage_of[vertex] = std::ranges::upper_bound(depths, depth) - depths.begin() - 1;
  }
  number_items(0);
}

void LineOrder::deal(int round_count, int range, const std::vector<std::uint8_t>& round_of) {
  rounds = round_count;
  for (std::size_t vertex = 0; vertex < stage_of.size(); ++vertex) {
    if (stage_of[vertex] != kStaysHome) stage_of[vertex] += round_of[vertex] * tiers();
  }
  number_items(range);
}

void LineOrder::number_items(int range) {
  for (std::vector<std::uint32_t>& own : members)
    std::ranges::stable_sort(own, {}, [this](std::uint32_t vertex) { return stage_of[vertex]; });
  for (int line = 0; line < std::ssize(segments); ++line) {
    segments[line].clear();
    for (int stage = 0; stage < stages(); ++stage) {
      for (int index = 0; index < 1 << depths[stage % tiers()]; ++index)
        segments[line].push_back(number_segment(line, stage, index, range));
    }
  }
}

LineSegment LineOrder::number_segment(int line, int stage, int index, int range) {
  const int tier = stage % tiers();
  LineSegment segment{.tier = tier,
                      .first = segment_start(index, length, depths[tier]),
                      .is_mirrored = forward_ == East && tier % 2 == 1,
                      .offset = stage / tiers() * range};
  if (tier > 0) {
    const LineSegment& outer = segments[line][segment_index(stage - 1, segment.first)];
    segment.offset = outer.offset + outer.items();
  }
  const int end = segment_start(index + 1, length, depths[tier]);
  for (int turn = 0; turn < end - segment.first; ++turn) {
    const int position = segment.is_mirrored ? end - 1 - turn : segment.first + turn;
    const Coord owner = forward_ == East ? Coord{position, line} : Coord{line, position};
    int count = segment.items();
    for (const std::uint32_t vertex : members[replica_.index(owner)]) {
      if (stage_of[vertex] == stage) rank[vertex] = segment.offset + count++;
    }
    segment.starts.push_back(count);
  }
  return segment;
}

int LineOrder::segment_index(int stage, int position) const {
  const int tier = stage % tiers();
  return stage / tiers() * segments_before_.back() + segments_before_[tier] +
         segment_of(position, length, depths[tier]);
}

int LineOrder::items(int line, int position) const {
  const LineSegment& last = segments[line][segment_index(stages() - 1, position)];
  return last.offset + last.items();
}

int LineOrder::most_items() const {
  int most = 0;
  for (const std::vector<LineSegment>& line : segments) {
    for (const LineSegment& segment : line) most = std::max(most, segment.offset + segment.items());
  }
  return most;
}

}  // namespace wsesim
