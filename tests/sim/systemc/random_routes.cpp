#include "tests/sim/systemc/random_routes.hpp"

#include <algorithm>

namespace wsesim::testing {

void RandomRoutes::Lane::execute(Command command) {
  if (command == Command::Reset) position = 0;
  if (command != Command::Advance) return;
  if (position + 1 < planned_positions) {
    ++position;
  } else if (routings.back().ring) {
    position = 0;
  }
}

Words RandomRoutes::Lane::filter(const Message& message) {
  const Filter& filter = routings.back().filter;
  if (message.control) {
    if (filter.counts_control) count = (count + 1) % filter.period;
    return {};
  }
  Words passed;
  for (const std::uint32_t word : message.words) {
    const bool passes = filter.kind == Filter::Kind::Counter ? count < filter.passes : filter.in_range(word);
    if (passes || filter.kind == Filter::Kind::None) passed.push_back(word);
    count = (count + 1) % filter.period;
  }
  return passed;
}

void RandomRoutes::begin_routing(Lane& lane) {
  Routing routing{.ring = dice_.chance(0.6), .pop = static_cast<PopMode>(dice_.between(0, 3))};
  if (dice_.chance(style_.filters)) {
    if (style_.range_filters && dice_.chance(0.7)) {
      const int least = dice_.between(0, 5);
      routing.filter = Filter::range(least, least + dice_.between(0, 4));
    } else {
      const int period = dice_.between(1, 12);
      const int passes = dice_.between(0, period);
      const int start = dice_.between(0, period - 1);
      routing.filter = Filter::counter(period, passes, start, dice_.chance(0.5));
    }
  }
  lane.routings.push_back(routing);
  lane.planned_positions = dice_.chance(style_.switches) ? dice_.between(2, Routing::kMaxPositions) : 1;
  lane.all_planned.push_back(lane.planned_positions);
  lane.position = 0;
  lane.count = routing.filter.start;
}

std::vector<Coord> RandomRoutes::senders() const {
  std::vector<Coord> found;
  for (const auto& [pe, lane] : lanes_) {
    if (lane.accepts(Ramp)) found.push_back(machine_.mesh.coord(pe));
  }
  return found;
}

std::optional<std::vector<Delivery>> RandomRoutes::send(Coord from, const Message& message,
                                                        const std::vector<Coord>& busy) {
  Journey journey{.links_left = dice_.between(1, style_.reach)};
  if (!visit(journey, from, Ramp, message)) return std::nullopt;
  if (std::ranges::find_first_of(busy, journey.deliveries, {}, {}, &Delivery::at) != busy.end())
    return std::nullopt;
  for (auto& [pe, lane] : journey.lanes) lanes_[pe] = std::move(lane);
  return journey.deliveries;
}

bool RandomRoutes::visit(Journey& journey, Coord at, Direction input, Message message) {
  const std::size_t pe = machine_.mesh.index(at);
  if (journey.lanes.contains(pe)) return false;
  Lane& lane = journey.lanes[pe];
  if (lanes_.contains(pe)) {
    lane = lanes_.at(pe);
  } else {
    begin_routing(lane);
  }
  if (!lane.accepts(input)) return false;

  Routing& routing = lane.routings.back();
  if (!lane.is_defined()) {
    const bool keeps_outputs =
        !machine_.fabric.switch_changes_both && lane.position > 0 && routing.positions.back().input != input;
    routing.positions.push_back(
        {input, keeps_outputs ? routing.positions.back().outputs : choose_outputs(journey, at, input)});
  }
  const Directions outputs = lane.route().outputs;
  if (outputs.has(Ramp)) {
    if (const Words passed = lane.filter(message); !passed.empty())
      journey.deliveries.push_back({at, passed});
  }
  if (std::exchange(message.then_advance, false)) lane.execute(Command::Advance);
  if (message.control) {
    const Control passed_on =
        finished(routing, lane.planned_positions).passed_on(*message.control, lane.position);
    lane.execute(message.control->first());
    message.control = passed_on;
  }
  return std::ranges::all_of(kLinkDirections, [&](Direction link) {
    return !outputs.has(link) || visit(journey, neighbor(at, link), opposite(link), message);
  });
}

Directions RandomRoutes::choose_outputs(Journey& journey, Coord at, Direction input) {
  std::vector<Direction> open;
  for (const Direction link : kLinkDirections) {
    if (!machine_.mesh.contains(neighbor(at, link))) continue;
    const std::size_t pe = machine_.mesh.index(neighbor(at, link));
    if (journey.lanes.contains(pe) || (lanes_.contains(pe) && !lanes_.at(pe).accepts(opposite(link))))
      continue;
    open.insert(open.end(), link == opposite(input) ? 4 : 1, link);  // Mostly straight on.
  }
  Directions outputs;
  for (bool branches = true; branches && !open.empty() && journey.links_left > 0;
       branches = dice_.chance(0.25)) {
    outputs |= dice_.among(open);
    --journey.links_left;
  }
  const double delivers = outputs.empty() ? 0.97 : input == Ramp ? 0.08 : 0.4;
  return dice_.chance(delivers) ? outputs | Ramp : outputs;
}

bool RandomRoutes::drains_into(Coord at) const {
  const Lane& lane = lanes_.at(machine_.mesh.index(at));
  return lane.is_defined() && lane.routings.back().filter.kind == Filter::Kind::None;
}

int RandomRoutes::reroute(Coord at) {
  Lane& lane = lanes_.at(machine_.mesh.index(at));
  lane.retired_inputs |= Directions(lane.route().input).without(Ramp);
  begin_routing(lane);
  return static_cast<int>(lane.routings.size()) - 2;
}

// A switch that has advanced needs a position to be in, even if no message came to define it.
Routing RandomRoutes::finished(Routing routing, int planned_positions) {
  if (routing.positions.empty()) routing.positions.push_back({Ramp, {}});
  routing.positions.resize(planned_positions, routing.positions.back());
  return routing;
}

std::vector<Reroute> RandomRoutes::load(PeBuilder& pe, Color color, int input_queue, int output_queue) {
  const auto found = lanes_.find(machine_.mesh.index(pe.at()));
  if (found == lanes_.end()) return {};
  std::vector<Routing> routings;
  const Lane& lane = found->second;
  for (const Routing& routing : lane.routings)
    routings.push_back(finished(routing, lane.all_planned[routings.size()]));
  if (std::ranges::any_of(routings, [](const Routing& each) { return each.all_outputs().has(Ramp); })) {
    pe.bind_input(color, input_queue);
  }
  if (std::ranges::any_of(routings, [](const Routing& each) { return each.all_inputs().has(Ramp); })) {
    pe.bind_output(color, output_queue);
  }
  pe.route(color, routings.front());
  std::vector<Reroute> reroutes;
  for (std::size_t next = 1; next < routings.size(); ++next)
    reroutes.push_back(pe.allow_reroute(color, routings[next]));
  return reroutes;
}

}  // namespace wsesim::testing
