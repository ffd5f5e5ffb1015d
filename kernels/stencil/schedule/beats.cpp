#include "kernels/stencil/schedule/beats.hpp"

namespace wsesim::stencil {
namespace {

Box column_cells(int dx, int dy, Depths depths) {
  return {{dx, dy, depths.low}, {dx + 1, dy + 1, depths.high}};
}

bool travels_on(const Lane& lane, Column column) {
  const int along = axis_of(lane.direction) == 0 ? column.dx : column.dy;
  return along * sign_of(lane.direction) < 0 && (axis_of(lane.direction) == 1 || column.dy == 0);
}

// The cells of the block `hops` away that the PE reads or passes on.
std::optional<Parcel> parcel_for(const Tiling& tiling, Coord at, Coord hops, int field, const Halo& halo) {
  const Box own = tiling.block_of(at);
  const Box theirs = tiling.block_of(at, hops);
  Box cells;
  for (const auto& [column, depths] : halo) {
    if (column.field != field) continue;
    Box read = intersection(own.shifted({column.dx, column.dy, 0}), theirs);
    read.low[2] = depths.low;
    read.high[2] = depths.high;
    cells = hull(cells, read);
  }
  return cells.empty() ? std::nullopt : std::optional(Parcel{field, cells});
}

// Round k passes on what round k - 1 brought. A lane along y also carries what came along x.
std::vector<Beat> neighbor_beats(const Workload& work, const Lane& lane, Coord at, const Halo& halo) {
  const Tiling& tiling = lane.tiling;
  std::set<std::pair<int, int>> strands;  // A field, and how many PEs to the side its cells come from.
  for (const auto& [column, depths] : halo) {
    if (!travels_on(lane, column)) continue;
    const int aside = column.dy == 0 ? 0 : hops_for(tiling, 0, std::abs(column.dx));
    for (int hops = 0; hops <= aside; ++hops) strands.emplace(column.field, column.dx < 0 ? -hops : hops);
  }
  const Coord next = neighbor(at, lane.direction);
  const Triple next_origin = tiling.block_of(at, neighbor({}, lane.direction)).low;

  std::vector<Beat> beats;
  for (int round = 1; round <= hops_for(tiling, axis_of(lane.direction), lane.radius); ++round) {
    for (const auto& [field, aside] : strands) {
      const Coord hops = neighbor({aside, 0}, opposite(lane.direction), round);
      Beat& beat = beats.emplace_back();
      const Tiling own = tiling.of_field(work.fields[field]);
      beat.received = parcel_for(own, at, hops, field, halo);
      if (lane.outgoing(at)) beat.sent = parcel_for(own, next, hops, field, halo);
      if (beat.sent) beat.sent->cells = beat.sent->cells.shifted(next_origin);
    }
  }
  return beats;
}

std::vector<Beat> multicast_beats(const Lane& lane, Coord at, const Halo& halo, bool hears_echo) {
  Halo messages;  // As their sender holds them.
  for (const auto& [column, depths] : halo) {
    if (travels_on(lane, column)) messages[{column.field, column.dy == 0 ? 0 : column.dx, 0}] = depths;
  }
  std::vector<Beat> beats;
  for (int turn = 0; turn <= lane.radius && !messages.empty(); ++turn) {
    const int distance = lane.distance_to_root(at, turn);
    const bool is_root = distance == 0 && lane.outgoing(at);
    const bool receives = is_root ? hears_echo : distance > 0 && distance <= lane.position(at);
    for (const auto& [held, depths] : messages) {
      Beat& beat = beats.emplace_back();
      if (lane.tiling.width(0, at.x + held.dx) == 0) continue;
      const auto [dx, dy] = neighbor({held.dx, 0}, opposite(lane.direction), distance);
      const Parcel parcel{held.field, column_cells(dx, dy, depths),
                          !is_root && halo.contains({held.field, dx, dy})};
      if (is_root) beat.sent = parcel;
      if (receives) beat.received = parcel;
    }
    beats.back().hands_over = is_root;
  }
  return beats;
}

}  // namespace

int hops_for(const Tiling& tiling, int axis, int radius) {
  if (radius == 0) return 0;
  const int last = tiling.pes(axis) - 1;
  if (tiling.is_spread) return divide_up(radius, tiling.grid[axis] / tiling.pes(axis));
  if (!tiling.periodic[axis]) return std::min(last, divide_up(radius, tiling.block[axis]));
  int hops = 0;
  for (int covered = 0; covered < radius; ++hops) covered += tiling.width(axis, last - hops);
  return hops;
}

int filtered_echo(const Plan& plan, const Lane& lane, Coord at) {
  if (!lane.may_filter || !lane.has_echo(at)) return 0;
  const int cells_a_wavelet = plan.work.precision == Precision::F16 ? 2 : 1;
  std::set<int> counts;
  for (const Halo& halo : lane.distinct_halos) {
    int wavelets = 0;
    for (const Beat& beat : multicast_beats(lane, at, halo, false)) {
      if (beat.sent) wavelets += divide_up(beat.sent->cells.size(2), cells_a_wavelet);
    }
    if (wavelets > 0) counts.insert(wavelets);
  }
  return counts.size() == 1 ? *counts.begin() : 0;
}

std::vector<Beat> beats_of(const Plan& plan, const Lane& lane, Coord at, const Halo& halo) {
  if (!lane.multicast) return neighbor_beats(plan.work, lane, at, halo);
  return multicast_beats(lane, at, halo, lane.has_echo(at) && filtered_echo(plan, lane, at) == 0);
}

}  // namespace wsesim::stencil
