#include "kernels/stencil/schedule/lane.hpp"

namespace wsesim::stencil {
namespace {

// The places on the mesh between which the PE at `position` sends to the next.
std::pair<int, int> hop_from(const Lane& lane, int position) {
  const auto place = [&](int on_lane) {
    return lane.tiling.on_mesh(axis_of(lane.direction),
                               sign_of(lane.direction) > 0 ? on_lane : lane.length() - 1 - on_lane);
  };
  return {place(position), place((position + 1) % lane.length())};
}

Routing multicast_routing(const Lane& lane, Coord at, int echo_wavelets) {
  const Direction onward = lane.direction;
  const Direction back = opposite(onward);
  const int position = lane.position(at);
  const Route root{Ramp, lane.has_echo(at) ? onward | Ramp : Directions(onward)};
  const Route middle{back, onward | Ramp};
  const Route last{back, Ramp};

  Routing routing{.ring = true, .pop = PopMode::Always};
  if (position == lane.length() - 1) {
    routing.positions = {last};
  } else if (position == 0) {
    routing.positions = {root};
  } else if (position < lane.radius) {  // The root that it would be last for lies beyond the edge.
    routing.positions = {root, middle};
  } else if (lane.echoes) {
    routing.positions = {root, {Ramp, Ramp}, last, middle};
  } else {
    routing.positions = {root, last, middle};
  }
  const int distance = lane.distance_to_root(at, 0);
  const Route first = distance == 0                                        ? root
                      : distance == lane.radius && position >= lane.radius ? last
                                                                           : middle;
  const auto found = std::ranges::find(routing.positions, first);
  if (found != routing.positions.end()) routing.start = static_cast<int>(found - routing.positions.begin());
  if (echo_wavelets > 0) {
    // The count passes all turns but the last of a period, so it starts as if the PE's own turn were the
    // last.
    const int turns = std::min(position, lane.radius) + 1;
    const int turns_after_own = turns - 1 - position % (lane.radius + 1);
    routing.filter =
        Filter::counter(turns * echo_wavelets, (turns - 1) * echo_wavelets, turns_after_own * echo_wavelets);
  }
  return routing;
}

}  // namespace

int Lane::plan_hops() {
  if (multicast) return 1;
  const int axis = axis_of(direction);
  hop_colors.resize(tiling.periodic[axis] ? length() : length() - 1);
  if (!tiling.folded[axis]) {
    for (int hop = 0; hop < std::ssize(hop_colors); ++hop) hop_colors[hop] = hop + 1 < length() ? hop % 2 : 2;
    return tiling.periodic[axis] ? 3 : 2;
  }
  // From west to east, each hop takes the first colour that no hop still has in its first router.
  std::vector<Triple> hops;  // Its two ends in order, and its sender's position.
  for (int hop = 0; hop < length(); ++hop) {
    const auto [from, to] = hop_from(*this, hop);
    hops.push_back({std::min(from, to), std::max(from, to), hop});
  }
  std::ranges::sort(hops);
  std::vector<int> ends;  // Of the last hop on each colour.
  for (const Triple& hop : hops) {
    const auto free = std::ranges::find_if(ends, [&](int end) { return end < hop[0]; });
    hop_colors[hop[2]] = static_cast<int>(free - ends.begin());
    (free == ends.end() ? ends.emplace_back() : *free) = hop[1];
  }
  return static_cast<int>(ends.size());
}

std::optional<Color> Lane::outgoing(Coord at) const {
  if (position(at) == length() - 1 && !tiling.periodic[axis_of(direction)]) return std::nullopt;
  return colors[multicast ? 0 : hop_colors[position(at)]];
}

std::optional<Color> Lane::incoming(Coord at) const {
  if (position(at) == 0 && !tiling.periodic[axis_of(direction)]) return std::nullopt;
  return colors[multicast ? 0 : hop_colors[wrapped(position(at) - 1, length())]];
}

int Lane::distance_to_root(Coord at, int turn) const { return wrapped(position(at) - turn, radius + 1); }

std::vector<Control> Lane::controls(Coord at) const {
  Control group;
  for (int hop = 0; hop <= radius; ++hop) {
    group.append(hop <= 1 || hop == radius ? Command::Advance : Command::Nothing);
  }
  if (echoes && position(at) >= radius) return {group, {Command::Advance}};
  return {group};
}

std::vector<std::pair<Color, Routing>> Lane::routes(Coord at, int echo_wavelets) const {
  if (multicast) return {{colors[0], multicast_routing(*this, at, echo_wavelets)}};
  const int axis = axis_of(direction);
  const int here = tiling.on_mesh(axis, along(axis, at));
  std::vector<std::pair<Color, Routing>> found;
  for (int hop = 0; hop < std::ssize(hop_colors); ++hop) {
    const auto [from, to] = hop_from(*this, hop);
    if (here < std::min(from, to) || here > std::max(from, to)) continue;
    const Direction onward = (to - from) * sign_of(direction) > 0 ? direction : opposite(direction);
    found.emplace_back(colors[hop_colors[hop]],
                       Routing{{{here == from ? Ramp : opposite(onward), here == to ? Ramp : onward}}});
  }
  return found;
}

}  // namespace wsesim::stencil
