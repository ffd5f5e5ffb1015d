#include "kernels/stencil/schedule/lane.hpp"

namespace wsesim::stencil {
namespace {

Routing fixed(Direction input, Directions outputs) { return {{{input, outputs}}}; }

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

std::optional<Color> Lane::outgoing(Coord at) const {
  if (position(at) < length() - 1) return colors[multicast ? 0 : position(at) % 2];
  return tiling.periodic ? std::optional(colors[2]) : std::nullopt;
}

std::optional<Color> Lane::incoming(Coord at) const {
  if (position(at) > 0) return colors[multicast ? 0 : (position(at) - 1) % 2];
  return tiling.periodic ? std::optional(colors[2]) : std::nullopt;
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
  const bool is_first = position(at) == 0;
  const bool is_last = position(at) == length() - 1;
  const Direction back = opposite(direction);
  std::vector<std::pair<Color, Routing>> found;
  if (!is_last) found.emplace_back(*outgoing(at), fixed(Ramp, direction));
  if (!is_first) found.emplace_back(*incoming(at), fixed(back, Ramp));
  if (tiling.periodic)
    found.emplace_back(colors[2], fixed(is_last ? Ramp : direction, is_first ? Ramp : back));
  return found;
}

}  // namespace wsesim::stencil
