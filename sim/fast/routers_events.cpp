// The routers' scalar code: planning and ending stretches, which is where switches and filters act.
#include "sim/diagnosis.hpp"
#include "sim/fast/routers.hpp"

namespace wsesim::fast {

void Routers::install(Channel& channel, int lane, const Routing* routing) {
  RouterLane& router = channel.lanes[lane];
  router.routing = routing;
  router.position = static_cast<std::uint8_t>(routing->start);
  router.filter_count = routing->filter.start;
  select_input(channel, lane);
}

void Routers::select_input(Channel& channel, int lane) {
  const RouterLane& router = channel.lanes[lane];
  const Direction input = router.routing->positions[router.position].input;
  for (Inlet& inlet : channel.inlets) inlet.selected.assign(lane, inlet.side == input);
}

void Routers::reroute(int lane, const Reroute& reroute, Cycle now) {
  Channel& changed = *channel(reroute.color);
  const RouterLane& router = changed.lanes[lane];
  const Direction input = router.routing->positions[router.position].input;
  if (router.within_send || changed.inlet(input)->buffer.held(lane) > 0 ||
      (input == Ramp && changed.output_queue.held(lane) > 0)) {
    refuse_undrained_reroute(now, reroute.at, reroute.color);
  }
  install(changed, lane, reroute.routing);
  changed.is_awake = true;
}

void Routers::plan(Channel& channel, const Plane& lanes, Cycle now) {
  if (std::exchange(handovers_cycle_, now) != now) {
    for (std::vector<Handover>& collected : handovers_) collected.clear();
  }
  channel.planned |= lanes;
  lanes.for_each_lane([&](int lane) { plan_lane(channel, lane, now); });
}

void Routers::plan_lane(Channel& channel, int lane, Cycle now) {
  RouterLane& router = channel.lanes[lane];
  const Route route = router.routing->positions[router.position];
  runs_.bring_forward(router.arriving, route.input);
  const bool begins_send = !std::exchange(router.within_send, true);
  router.stretch = runs_[router.arriving.first].count;
  const bool delivers = route.outputs.has(Ramp) && filter_stretch(channel, lane, now);
  channel.stretch.start(lane, router.stretch);

  for (Outlet& outlet : channel.outlets) {
    const bool routed = outlet.side == Ramp ? delivers : route.outputs.has(outlet.side);
    outlet.routed.assign(lane, routed);
    if (!routed) continue;
    const Run& run = runs_[router.arriving.first];
    if (outlet.side == Ramp) {
      runs_.append(router.inbox, {run.message, run.first, router.stretch});
      if (router.forwarding_thread >= 0) listener_.on_inbox(channel, lane);
    } else if (begins_send) {
      link_wavelets_[lane][index_of(outlet.side)] += run.count;
      const Control control = run.is_control ? router.routing->passed_on(run.control) : Control{};
      announce(channel, lane, outlet.side,
               {run.message, run.first, run.count, control, run.is_control, false, opposite(outlet.side)});
    }
  }
}

// Shortens the stretch to wavelets that the filter treats alike, and returns whether they go down the ramp.
bool Routers::filter_stretch(Channel& channel, int lane, Cycle now) {
  RouterLane& router = channel.lanes[lane];
  const Filter& filter = router.routing->filter;
  const Run& run = runs_[router.arriving.first];
  if (filter.kind == Filter::Kind::Counter && (!run.is_control || filter.counts_control)) {
    const bool passes = router.filter_count < filter.passes;
    const std::uint32_t boundary = passes ? std::min(filter.passes, filter.period) : filter.period;
    router.stretch =
        static_cast<int>(std::min<std::uint32_t>(router.stretch, boundary - router.filter_count));
    router.filter_count = (router.filter_count + router.stretch) % filter.period;
    return passes && !run.is_control;
  }
  if (filter.kind == Filter::Kind::Range && !run.is_control) {
    if (!run.message) refuse_missing_values(now, area_.at(lane), channel.color);
    router.stretch = 1;
    return filter.in_range(*Message::read({run.message, run.first, 1}).in);
  }
  return !run.is_control;
}

void Routers::announce(Channel& channel, int lane, Direction side, Run run) {
  constexpr Mesh kTile{kTileSide, kTileSide};
  const Coord next = neighbor(kTile.coord(lane), side);
  const int next_lane =
      static_cast<int>(kTile.index({(next.x + kTileSide) % kTileSide, (next.y + kTileSide) % kTileSide}));
  if (kTile.contains(next)) {
    runs_.append(channel.lanes[next_lane].arriving, std::move(run));
  } else {
    handovers_[index_of(side)].push_back({std::move(run), channel.color, next_lane});
    handover_sides_ |= side;
  }
}

void Routers::collect_handovers(Cycle now) {
  for (const Direction side : kLinkDirections) {
    Routers* from = neighbors_[index_of(side)];
    if (from == nullptr || from->handovers_cycle_ != now) continue;
    for (Handover& handover : from->handovers_[index_of(opposite(side))]) {
      runs_.append(channel(handover.color)->lanes[handover.lane].arriving, std::move(handover.run));
    }
  }
}

void Routers::end_stretches(Channel& channel, const Plane& lanes) {
  channel.planned &= ~lanes;
  lanes.for_each_lane([&](int lane) {
    RouterLane& router = channel.lanes[lane];
    Run& run = runs_[router.arriving.first];
    run.first += router.stretch;
    run.count -= router.stretch;
    if (run.count > 0) return;

    const Command command = run.advances_switch ? Command::Advance : run.control.first();
    runs_.pop_front(router.arriving);
    router.within_send = false;
    if (command == Command::Nothing) return;
    router.position = static_cast<std::uint8_t>(router.routing->position_after(router.position, command));
    select_input(channel, lane);
  });
}

}  // namespace wsesim::fast
