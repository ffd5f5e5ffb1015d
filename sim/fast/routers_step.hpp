// One cycle of a tile's routers, in planes. Included only by tile_step.cpp, which compiles it for each
// instruction set.
#pragma once

#include "sim/fast/routers.hpp"

namespace wsesim::fast {

// Narrows each lane's requests, held in `granted`, to the lowest colour above the last winner, or else the
// lowest.
inline void grant_round_robin(const std::vector<Outlet*>& outlets, Plane& changed) {
  Plane any_request;
  Plane any_after_winner;
  for (const Outlet* outlet : outlets) {
    any_request |= outlet->granted;
    any_after_winner |= outlet->granted & outlet->after_last_winner;
  }
  Plane given;
  for (Outlet* outlet : outlets) {
    const Plane wins = outlet->granted & (outlet->after_last_winner | ~any_after_winner) & ~given;
    outlet->granted = wins;
    const Plane after_winner = given | (outlet->after_last_winner & ~any_request);
    changed |= after_winner ^ outlet->after_last_winner;
    outlet->after_last_winner = after_winner;
    given |= wins;
  }
}

// Puts the colour's requests into its outlets, where they stand as grants unless a contest narrows them.
inline bool Routers::request(Channel& channel, Cycle now, Plane& across_edges) {
  channel.consumed = channel.produced = Plane();
  channel.ramp_up.granted = channel.output_queue.ready() & *channel.ramp_up.room_here;

  Plane heads;
  for (const Inlet& inlet : channel.inlets) heads |= inlet.buffer.ready() & inlet.selected;
  channel.heads = heads;
  const bool had_heads = std::exchange(channel.has_heads, heads.any());
  if (!channel.has_heads) {
    if (had_heads) {
      for (Outlet& outlet : channel.outlets) {
        across_edges |= outlet.granted & outlet.edge;
        outlet.granted = outlet.granted_before = Plane();
      }
      for (Inlet& inlet : channel.inlets) inlet.popped = Plane();
    }
    return channel.output_queue.ready().any();
  }
  if (const Plane unplanned = heads & ~channel.planned; unplanned.any()) plan(channel, unplanned, now);
  for (Outlet& outlet : channel.outlets) {
    const Plane room = outlet.room_here->of_neighbor(outlet.side, *outlet.room_beyond);
    outlet.granted = heads & outlet.routed & ~outlet.taken & room;
  }
  return true;
}

// A head leaves once all of its outputs have taken it.
inline void Routers::pop_heads(Channel& channel, Plane& changed, Plane& across_edges) {
  Plane leaving = channel.heads;
  for (const Outlet& outlet : channel.outlets) leaving &= outlet.taken | outlet.granted | ~outlet.routed;
  for (Outlet& outlet : channel.outlets) {
    const Plane granted = outlet.granted;
    const Plane taken = (outlet.taken | granted) & ~leaving;
    changed |= taken ^ outlet.taken;
    across_edges |= (granted ^ outlet.granted_before) & outlet.edge;
    outlet.taken = taken;
    outlet.granted_before = granted;
  }
  for (Inlet& inlet : channel.inlets) inlet.popped = leaving & inlet.selected;
  channel.heads = leaving;

  const Plane ended = channel.stretch.tick(leaving);
  changed |= ended;
  channel.planned &= ~ended;
  if (const Plane switching = ended & channel.ends_with_command; switching.any())
    execute_commands(channel, switching);
}

inline Directions Routers::decide(Cycle now, Plane& changed) {
  bool any_request = false;
  Plane across_edges;
  for (Channel& channel : channels_) {
    if (channel.is_awake) any_request |= request(channel, now, across_edges);
  }
  if (any_request) {
    for (const Contest& contest : contests_) grant_round_robin(contest.outlets, changed);
    for (Channel& channel : channels_) {
      if (channel.has_heads) pop_heads(channel, changed, across_edges);
    }
  }
  return across_edges.sides_touched() | std::exchange(handover_sides_, {});
}

inline Directions Routers::commit(Cycle now, bool neighbors_acted, Plane& changed) {
  if (neighbors_acted) collect_handovers(now);
  Plane across_edges;
  for (Channel& channel : channels_) {
    if (!channel.is_awake && !(neighbors_acted && channel.is_fed_from_beyond())) continue;
    Plane in_channel;
    for (Inlet& inlet : channel.inlets) {
      const Plane had_room = inlet.buffer.room();
      in_channel |= inlet.buffer.commit(inlet.granted_here->of_neighbor(inlet.side, *inlet.granted_beyond),
                                        inlet.popped);
      across_edges |= (had_room ^ inlet.buffer.room()) & inlet.edge;
    }
    if (channel.input_queue.exists())
      in_channel |= channel.input_queue.commit(channel.outlets.back().granted, channel.consumed);
    if (channel.output_queue.exists())
      in_channel |= channel.output_queue.commit(channel.produced, channel.ramp_up.granted);
    // A colour that has lost the ramp to another changes nothing, yet must ask again.
    channel.is_awake = channel.has_heads || (in_channel | channel.output_queue.ready()).any();
    changed |= in_channel;
  }
  return across_edges.sides_touched();
}

inline std::int64_t Routers::steady_cycles() {
  std::int64_t cycles = kForever;
  for (Channel& channel : channels_) {
    if (channel.has_heads && cycles > 1) cycles = std::min(cycles, channel.stretch.least(channel.heads));
  }
  return cycles;
}

inline void Routers::skip(std::int64_t cycles) {
  for (Channel& channel : channels_) {
    if (channel.has_heads) channel.stretch.skip(channel.heads, cycles);
  }
}

}  // namespace wsesim::fast
