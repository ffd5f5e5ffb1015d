#include "tests/sim/systemc/unruly_routes.hpp"

#include "tests/sim/systemc/random_program.hpp"

namespace wsesim::testing {
namespace {

class FlowDrawer {
 public:
  FlowDrawer(Dice& dice, Mesh mesh)
      : dice_(dice),
        mesh_(mesh),
        focus_(random_focus(dice, mesh)),
        swaps_(dice.one_of({0.0, 0.0, 0.3})),
        merges_(dice.chance(0.3)),
        loose_ends_(dice.chance(0.04)) {}

  void add_flow(Color color) {
    const auto near = [&](int middle, int side) {
      return dice_.between(std::max(0, middle - 2), std::min(side, middle + 2) - 1);
    };
    const Coord at{near(focus_.x, mesh_.width), near(focus_.y, mesh_.height)};
    links_left_ = dice_.between(0, 5);
    enter(at, dice_.chance(0.15) ? HostPort : Ramp, color);
  }

  UnrulyRoutes routes() && { return std::move(routes_); }

 private:
  Routing* find(Coord at, Color color) {
    const auto pe = routes_.find(mesh_.index(at));
    return pe != routes_.end() && pe->second.contains(color) ? &pe->second.at(color) : nullptr;
  }

  // Makes the router take wavelets that arrive as `color`. Returns whether it could.
  bool enter(Coord at, Direction input, Color color) {
    const bool may_swap = input != HostPort && find(at, partner_of(color)) == nullptr;
    if (may_swap && dice_.chance(swaps_)) {
      if (find(at, color) == nullptr && dice_.chance(0.4)) add_lane(at, input, color, false);
      if (find(at, partner_of(color)) == nullptr) add_lane(at, input, partner_of(color), true);
      return true;
    }
    Routing* taken = find(at, color);
    if (taken == nullptr) {
      add_lane(at, input, color, false);
      return true;
    }
    // Only a flow that is complete is joined, so no route is a loop.
    if (taken->positions.empty() || input == HostPort || taken->all_inputs().has(HostPort) ||
        taken->all_inputs().has(input) || taken->swapped_inputs().has(input))
      return false;
    if (merges_) {
      for (Route& route : taken->positions) route.other_inputs |= input;
    } else if (taken->positions.size() < Routing::kMaxPositions) {
      taken->positions.push_back({input, taken->positions.back().outputs});
    }
    return taken->all_inputs().has(input);
  }

  void add_lane(Coord at, Direction input, Color color, bool is_swapped) {
    Routing& routing = routes_[mesh_.index(at)][color];
    routing.swaps_x = is_swapped && input != North && input != South;
    routing.swaps_y = is_swapped && input != East && input != West;
    routing.ring = dice_.chance(0.7);
    routing.pop = static_cast<PopMode>(dice_.between(0, 3));
    routing.torn_down = dice_.chance(0.06);
    if (dice_.chance(0.25)) routing.filter = draw_filter();

    Directions outputs;
    for (int tries = 0; tries < 4 && links_left_ > 0 && (outputs.empty() || dice_.chance(0.2)); ++tries) {
      const Direction link = dice_.among(kLinkDirections);
      const Coord next = neighbor(at, link);
      if (outputs.has(link) || !mesh_.contains(next)) continue;
      --links_left_;
      if (enter(next, opposite(link), color)) outputs |= link;
    }
    if (outputs.empty() || dice_.chance(0.4)) outputs |= dice_.chance(0.15) ? HostPort : Ramp;
    routing.positions.push_back({input, outputs});
    if (dice_.chance(0.3)) {
      const Directions other = outputs.has(Ramp) ? outputs.without(Ramp) : outputs | Ramp;
      routing.positions.push_back({input, loose_ends_ ? other | dice_.among(kLinkDirections) : other});
      routing.start = dice_.between(0, 1);
    }
  }

  Filter draw_filter() {
    if (dice_.chance(0.2)) return Filter::range(0, dice_.between(0, 0xffff));
    const int period = dice_.between(1, 9);
    Filter filter =
        Filter::counter(period, dice_.between(1, period), dice_.between(0, period - 1), dice_.chance(0.5));
    filter.counts_data = dice_.chance(0.85);
    filter.only_control = dice_.chance(0.15);
    if (dice_.chance(0.4)) filter.kind = Filter::Kind::Sparse;
    filter.second_period = dice_.between(0, 9);
    return filter;
  }

  Dice& dice_;
  Mesh mesh_;
  Coord focus_;
  double swaps_;  // The share of routers that swap.
  bool merges_;   // Flows that meet share a route, and otherwise a switch.
  bool loose_ends_;
  int links_left_ = 0;
  UnrulyRoutes routes_;
};

}  // namespace

UnrulyRoutes draw_unruly_routes(Dice& dice, Mesh mesh, int colors) {
  FlowDrawer drawer(dice, mesh);
  for (int flows = dice.between(2, 2 * colors); flows > 0; --flows)
    drawer.add_flow(color_number(dice.between(0, colors - 1)));
  return std::move(drawer).routes();
}

}  // namespace wsesim::testing
