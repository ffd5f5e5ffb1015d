#include "kernels/placement/grid_load.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/graph/csr.hpp"
#include "kernels/placement/segments.hpp"

namespace wsesim {

// The part of a line that a segment of each tier covers.
static double share_of(int tier) { return 1.0 / (1 << GridLoad::kDepths[tier]); }

void GridLoad::Spread::add(int index, int change) {
  sum += change;
  squares += std::int64_t{change} * (2 * counts[index] + change);
  counts[index] += change;
}

double GridLoad::Spread::near_largest(double deviations) const {
  const auto size = static_cast<double>(counts.size());
  const double mean = static_cast<double>(sum) / size;
  // The 1 keeps the slope finite where all are equal.
  return mean + deviations * std::sqrt(static_cast<double>(squares) / size - mean * mean + 1);
}

int GridLoad::Vertex::tier(int axis) const {
  int tier = 0;
  while (tier < kTiers && sharing[axis][tier] == 0) ++tier;
  return tier;
}

GridLoad::GridLoad(const Graph& graph, Mesh replica, const PlacementGoal& goal, const std::vector<Coord>& at)
    : graph_(graph), targets_(transposed(graph)), goal_(goal) {
  blocks_.counts.resize(replica.size());
  residents_.counts.resize(replica.size());
  for (const auto& [axis, length] : {std::pair{X, replica.width}, {Y, replica.height}}) {
    segments_[axis].resize(length);
    for (int tier = 0; tier < kTiers; ++tier) {
      const int depth =
          std::min(kDepths[tier], static_cast<int>(std::bit_width(static_cast<unsigned>(length))) - 1);
      for (int position = 0; position < length; ++position)
        segments_[axis][position][tier] = segment_of(position, length, depth);
      lines_[axis][tier].counts.resize(replica.size() / length << depth);
    }
  }
  for (const auto [x, y] : at)
    vertices_.push_back({{static_cast<std::int16_t>(x), static_cast<std::int16_t>(y)}});
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
    for (const int axis : {X, Y}) {
      const std::size_t count = std::max<std::size_t>(1, neighbors(vertex, axis).size());
      vertices_[vertex].neighbor_weight[axis] = 1.0F / static_cast<float>(count * length(1 - axis));
      count_neighbors(vertex, axis);
    }
    count_vertex(vertices_[vertex], 1);
    for (const VertexId source : graph.sources_of(vertex))
      blocks_.add(at[vertex].y * replica.width + at[index_of(source)].x, 1);
  }
}

int GridLoad::shared_tier(int axis, int a, int b) const {
  int tier = 0;
  for (int next = 1; next < kTiers; ++next)
    tier += segments_[axis][a][next] == segments_[axis][b][next] ? 1 : 0;
  return tier;
}

void GridLoad::count_neighbors(std::uint32_t vertex, int axis) {
  std::array<int, kTiers> sharing{};
  for (const VertexId other : neighbors(vertex, axis))
    ++sharing[shared_tier(axis, position(vertex, axis), position(index_of(other), axis))];
  Vertex& own = vertices_[vertex];
  for (int tier = 0; tier < kTiers; ++tier)
    scatter_ += (sharing[tier] - own.sharing[axis][tier]) * share_of(tier) * own.neighbor_weight[axis];
  own.sharing[axis] = sharing;
}

void GridLoad::count_in_line(const Vertex& vertex, int axis, int tier, int change) {
  if (tier == kTiers) return;
  lines_[axis][tier].add(
      segments_[axis][vertex.position[axis]][tier] * length(1 - axis) + vertex.position[1 - axis], change);
}

void GridLoad::count_vertex(const Vertex& vertex, int change) {
  residents_.add(vertex.position[Y] * length(X) + vertex.position[X], change);
  for (const int axis : {X, Y}) count_in_line(vertex, axis, vertex.tier(axis), change);
}

// A move along x takes with it the entries that the vertex is the source of, and one along y those of its
// row.
void GridLoad::move(std::uint32_t vertex, Axis axis, int position) {
  const int across = 1 - axis;
  const int from = vertices_[vertex].position[axis];
  const std::array strides{1, length(X)};
  count_vertex(vertices_[vertex], -1);
  for (const VertexId id : neighbors(vertex, across)) {
    Vertex& other = vertices_[index_of(id)];
    const int line = other.position[across] * strides[across];
    blocks_.add(line + from * strides[axis], -1);
    blocks_.add(line + position * strides[axis], 1);
    const int before = shared_tier(axis, other.position[axis], from);
    const int after = shared_tier(axis, other.position[axis], position);
    if (before == after || index_of(id) == vertex) continue;
    scatter_ += (share_of(after) - share_of(before)) * other.neighbor_weight[axis];
    const int old_tier = other.tier(axis);
    --other.sharing[axis][before];
    ++other.sharing[axis][after];
    if (other.tier(axis) == old_tier) continue;
    count_in_line(other, axis, old_tier, -1);
    count_in_line(other, axis, other.tier(axis), 1);
  }
  vertices_[vertex].position[axis] = static_cast<std::int16_t>(position);
  if (segments_[axis][from] != segments_[axis][position]) count_neighbors(vertex, axis);
  count_vertex(vertices_[vertex], 1);
}

double GridLoad::cycles() const {
  constexpr double kPeDeviations = 3;
  constexpr double kSegmentDeviations = 2;
  constexpr double kStepsOfOwner = 3;  // An owner sends both ways, combines two chains, and scales.
  double vectors = kStepsOfOwner * residents_.near_largest(kPeDeviations);
  for (const auto& tiers : lines_) {
    for (const Spread& segments : tiers) vectors += segments.near_largest(kSegmentDeviations);
  }
  return goal_.entry_cycles * blocks_.near_largest(kPeDeviations) + goal_.vector_cycles * vectors;
}

}  // namespace wsesim
