// One cycle of a tile's routers, in planes. Included only by tile_step.cpp, which compiles it for each
// instruction set.
#pragma once

#include "sim/fast/routers.hpp"

namespace wsesim::fast {

// Narrows each lane's requests, held in `granted`, to the lowest colour above the last winner, or else the
// lowest.
inline void grant_round_robin(const std::vector<Outlet*>& outlets) {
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
    outlet->after_last_winner = given | (outlet->after_last_winner & ~any_request);
    given |= wins;
  }
}

// Puts the colour's requests into its outlets, where they stand as grants unless a contest narrows them.
inline bool Routers::request(Channel& channel, Cycle now) {
  channel.ramp_up.granted = channel.output_queue.ready() & *channel.ramp_up.room_here;

  Plane heads;
  for (const Inlet& inlet : channel.inlets) heads |= inlet.buffer.ready() & inlet.selected;
  const bool had_heads = std::exchange(channel.has_heads, heads.any());
  if (!channel.has_heads) {
    if (had_heads) {
      for (Outlet& outlet : channel.outlets) outlet.granted = Plane();
      for (Inlet& inlet : channel.inlets) inlet.popped = Plane();
    }
    return channel.output_queue.ready().any();
  }
  channel.heads = heads;
  if (const Plane unplanned = heads & ~channel.planned; unplanned.any()) plan(channel, unplanned, now);
  for (Outlet& outlet : channel.outlets) {
    const Plane room = outlet.room_here->of_neighbor(outlet.side, *outlet.room_beyond);
    outlet.granted = heads & outlet.routed & ~outlet.taken & room;
  }
  return true;
}

// A head leaves once all of its outputs have taken it.
inline Directions Routers::pop_heads(Channel& channel) {
  Directions affected;
  Plane leaving = channel.heads;
  for (const Outlet& outlet : channel.outlets) {
    leaving &= outlet.taken | outlet.granted | ~outlet.routed;
    if (outlet.side != Ramp && (outlet.granted & Plane::edge(outlet.side)).any()) affected |= outlet.side;
  }
  for (Outlet& outlet : channel.outlets) outlet.taken = (outlet.taken | outlet.granted) & ~leaving;
  for (Inlet& inlet : channel.inlets) {
    inlet.popped = leaving & inlet.selected;
    if (inlet.side != Ramp && (inlet.popped & ~inlet.buffer.room() & Plane::edge(inlet.side)).any()) {
      affected |= inlet.side;
    }
  }
  const Plane ended = channel.stretch.tick(leaving);
  channel.planned &= ~ended;
  if (const Plane switching = ended & channel.ends_with_command; switching.any())
    execute_commands(channel, switching);
  return affected;
}

inline Directions Routers::decide(Cycle now) {
  bool any_request = false;
  for (Channel& channel : channels_) {
    if (channel.is_awake) any_request |= request(channel, now);
  }
  if (!any_request) return {};
  for (const Contest& contest : contests_) grant_round_robin(contest.outlets);
  Directions affected = std::exchange(handover_sides_, {});
  for (Channel& channel : channels_) {
    if (channel.has_heads) affected |= pop_heads(channel);
  }
  return affected;
}

inline bool Routers::commit(Cycle now, bool neighbors_acted) {
  if (neighbors_acted) collect_handovers(now);
  bool any_change = false;
  for (Channel& channel : channels_) {
    if (!channel.is_awake && !neighbors_acted) continue;
    bool changed = false;
    for (Inlet& inlet : channel.inlets) {
      changed |= inlet.buffer.commit(inlet.granted_here->of_neighbor(inlet.side, *inlet.granted_beyond),
                                     inlet.popped);
    }
    if (channel.input_queue.exists()) {
      changed |= channel.input_queue.commit(channel.outlets.back().granted, channel.consumed);
      channel.consumed = Plane();
    }
    if (channel.output_queue.exists()) {
      changed |= channel.output_queue.commit(channel.produced, channel.ramp_up.granted);
      channel.produced = Plane();
    }
    if (channel.has_heads && !changed) {
      // A grant across the tile's edge to one output of a multicast changes no buffer here, yet must be
      // cleared.
      for (const Outlet& outlet : channel.outlets) changed |= outlet.granted.any();
    }
    // A colour that has lost the ramp to another changes nothing, yet must ask again.
    channel.is_awake = changed || channel.has_heads || channel.output_queue.ready().any();
    any_change |= changed;
  }
  return any_change;
}

}  // namespace wsesim::fast
