// The routers' scalar code: planning and ending stretches, which is where switches and filters act.
#include "sim/diagnosis.hpp"
#include "sim/fast/routers.hpp"

namespace wsesim::fast {

namespace {

void add_to_links(std::array<std::int64_t, kLinks>& counts, Directions links, std::int64_t wavelets) {
  for (const Direction side : kLinkDirections) counts[index_of(side)] += links.has(side) ? wavelets : 0;
}

}  // namespace

void Routers::install(Channel& channel, int lane, const Routing* routing) {
  RouterLane& router = channel.lanes[lane];
  router.routing = routing;
  router.position = static_cast<std::uint8_t>(routing->start);
  if (routing->filter.kind == Filter::Kind::Counter) {
    channel.filter_counts.resize(kLanes);
    channel.filter_counts[lane] = routing->filter.start;
  }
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
  if (changed.planned.has(lane) || router.within_send || changed.inlet(input)->buffer.held(lane) > 0 ||
      (input == Ramp && changed.output_queue.held(lane) > 0)) {
    refuse_undrained_reroute(now, reroute.at, reroute.color);
  }
  install(changed, lane, reroute.routing);
  wake(reroute.color);
}

void Routers::prefetch_for_planning(const Channel& channel, const Plane& lanes) {
  Plane touched = lanes;
  for (const Outlet& outlet : channel.outlets) touched |= lanes.of_neighbor(opposite(outlet.side), kNoLanes);
  touched.for_each_lane([&](int lane) { prefetch(&channel.lanes[lane]); });
  channel.stretch.prefetch_high_digits();
}

void Routers::plan(Channel& channel, const Plane& lanes, Cycle now) {
  if (std::exchange(handovers_cycle_, now) != now) {
    for (std::vector<Handover>& collected : handovers_) collected.clear();
  }
  channel.planned |= lanes;
  const LaneList listed(lanes);
  for (const int lane : listed) prefetch(&runs_[channel.lanes[lane].arriving.first]);
  for (const int lane : listed) plan_lane(channel, lane, now);

  constexpr int kRunsWorthABatch = 32;
  if (channel.runs_piled_up >= kRunsWorthABatch) {
    channel.runs_piled_up = 0;
    listener_.empty_inboxes(channel, std::exchange(channel.piled_up, {}));
  }
}

void Routers::plan_lane(Channel& channel, int lane, Cycle now) {
  RouterLane& router = channel.lanes[lane];
  const Route route = router.routing->positions[router.position];
  runs_.bring_forward(router.arriving, route.input);
  Run& first = runs_[router.arriving.first];
  int stretch = first.count;
  const bool delivers = route.outputs.has(Ramp) && filter_stretch(channel, lane, stretch, now);
  channel.stretch.start(lane, stretch);
  for (Outlet& outlet : channel.outlets) {
    outlet.routed.assign(lane, outlet.side == Ramp ? delivers : route.outputs.has(outlet.side));
  }

  const bool ends_send = stretch == first.count;
  Directions unannounced =
      std::exchange(router.within_send, !ends_send) ? Directions() : route.outputs.without(Ramp);
  const auto [first_wavelet, count, is_control] = std::tuple(first.first, first.count, first.is_control);
  const Control control = is_control ? router.routing->passed_on(first.control) : Control{};
  MessageRef message = ends_send ? std::move(first.message) : first.split_front(stretch).message;
  if (ends_send) {
    router.command = first.advances_switch ? Command::Advance : first.control.first();
    if (router.command != Command::Nothing) channel.ends_with_command.set(lane);
    runs_.pop_front(router.arriving);
  }

  if (!unannounced.empty()) count_passing(router, lane, unannounced, count);
  // The last taker gets this router's reference.
  const auto reference = [&] { return unannounced.empty() ? std::move(message) : message.share(); };
  if (delivers) {
    if (router.receiving_thread >= 0 && router.inbox.has_runs()) {
      channel.piled_up.set(lane);
      ++channel.runs_piled_up;
    }
    runs_.append(router.inbox, {reference(), first_wavelet, stretch});
    if (router.forwards) listener_.feed_forwarder(channel, lane);
  }
  for (const Outlet& outlet : channel.outlets) {
    if (!unannounced.has(outlet.side)) continue;
    unannounced = unannounced.without(outlet.side);
    announce(channel, lane, outlet.side,
             {reference(), first_wavelet, count, control, is_control, false, opposite(outlet.side)});
  }
}

void Routers::count_passing(RouterLane& router, int lane, Directions links, int wavelets) {
  if (router.passed == 0) router.passed_to = links;
  const std::int64_t sum = std::int64_t{router.passed} + wavelets;
  if (router.passed_to == links && sum >> RouterLane::kPassedBits == 0) {
    router.passed = static_cast<std::uint32_t>(sum);
    return;
  }
  link_wavelets_.resize(kLanes);
  add_to_links(link_wavelets_[lane], router.passed_to, router.passed);
  add_to_links(link_wavelets_[lane], links, wavelets);
  router.passed = 0;
}

// Shortens the stretch to wavelets that the filter treats alike, and returns whether they go down the ramp.
bool Routers::filter_stretch(Channel& channel, int lane, int& stretch, Cycle now) {
  const RouterLane& router = channel.lanes[lane];
  const Filter& filter = router.routing->filter;
  const Run& run = runs_[router.arriving.first];
  if (filter.kind == Filter::Kind::Counter && (!run.is_control || filter.counts_control)) {
    std::uint32_t& counted = channel.filter_counts[lane];
    const bool passes = counted < filter.passes;
    const std::uint32_t boundary = passes ? std::min(filter.passes, filter.period) : filter.period;
    stretch = static_cast<int>(std::min<std::uint32_t>(stretch, boundary - counted));
    counted = (counted + stretch) % filter.period;
    return passes && !run.is_control;
  }
  if (filter.kind == Filter::Kind::Range && !run.is_control) {
    if (!run.message) refuse_missing_values(now, area_.at(lane), channel.color);
    stretch = 1;
    return filter.in_range(*run.message->read(run.first, 1).in);
  }
  return !run.is_control;
}

[[gnu::always_inline]] inline void Routers::announce(Channel& channel, int lane, Direction side, Run&& run) {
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

void Routers::collect(std::vector<Handover>& handovers) {
  for (const Handover& handover : handovers) prefetch(&channel(handover.color)->lanes[handover.lane]);
  for (Handover& handover : handovers)
    runs_.append(channel(handover.color)->lanes[handover.lane].arriving, std::move(handover.run));
}

std::array<std::int64_t, kLinks> Routers::link_wavelets(int lane) const {
  auto wavelets = link_wavelets_.empty() ? std::array<std::int64_t, kLinks>{} : link_wavelets_[lane];
  for (const Channel& channel : channels_)
    add_to_links(wavelets, channel.lanes[lane].passed_to, channel.lanes[lane].passed);
  return wavelets;
}

void Routers::execute_commands(Channel& channel, const Plane& lanes) {
  channel.ends_with_command &= ~lanes;
  lanes.for_each_lane([&](int lane) {
    RouterLane& router = channel.lanes[lane];
    router.position =
        static_cast<std::uint8_t>(router.routing->position_after(router.position, router.command));
    select_input(channel, lane);
  });
}

}  // namespace wsesim::fast
