// Builds planes for just the colours and ports that a tile uses, and wires them to the next tiles.
#include <algorithm>

#include "sim/fast/routers.hpp"

namespace wsesim::fast {
namespace {

template <class Port>
Port* on_side(std::vector<Port>& ports, Direction side) {
  const auto found = std::ranges::find(ports, side, &Port::side);
  return found == ports.end() ? nullptr : &*found;
}

const Plane* room_of(Channel* channel, Direction side) {
  const Inlet* inlet = channel != nullptr ? channel->inlet(side) : nullptr;
  return inlet != nullptr ? &inlet->buffer.room() : &kNoLanes;
}

const Plane* grants_of(Channel* channel, Direction side) {
  const Outlet* outlet = channel != nullptr ? channel->outlet(side) : nullptr;
  return outlet != nullptr ? &outlet->granted : &kNoLanes;
}

}  // namespace

Inlet* Channel::inlet(Direction side) { return on_side(inlets, side); }
Outlet* Channel::outlet(Direction side) { return on_side(outlets, side); }

Routers::Routers(const Program& program, TileArea area, RampListener& listener)
    : area_(area), listener_(listener) {
  for (const Color color : program.fabric().colors()) add_channel(program, color);
  channels_.shrink_to_fit();
  for (Channel& channel : channels_) by_color_[index_of(channel.color)] = &channel;
  add_arbiters(program.fabric());
}

void Routers::add_channel(const Program& program, Color color) {
  const Fabric& fabric = program.fabric();
  const FabricDescription& description = fabric.description();
  const PeDescription& pe = program.machine().pe;
  Directions inputs;
  Directions outputs;
  PlaneBuffer::Depths input_depths{};
  PlaneBuffer::Depths output_depths{};
  area_.for_each_pe([&](int lane, Coord at) {
    inputs |= fabric.inputs(at, color);
    outputs |= fabric.outputs(at, color);
    const PeImage& image = program.image(at);
    if (fabric.outputs(at, color).has(Ramp))
      input_depths[lane] = pe.input_queue_wavelets[image.inputs.queue(color)];
    if (fabric.inputs(at, color).has(Ramp))
      output_depths[lane] = pe.output_queue_wavelets[image.outputs.queue(color)];
  });
  if (inputs.empty()) return;

  Channel& channel = channels_.emplace_back();
  channel.color = color;
  PlaneBuffer::Depths router_depths;
  router_depths.fill(description.buffer_wavelets);
  for (const Direction side : kPortDirections) {
    const int latency = side == Ramp ? description.ramp_cycles : description.hop_cycles;
    if (inputs.has(side)) channel.inlets.push_back({.side = side, .buffer = {latency, router_depths}});
    if (inputs.has(side)) with_inlet_[index_of(side)] |= bit_of(color);
    if (outputs.has(side)) channel.outlets.push_back({.side = side});
  }
  if (outputs.has(Ramp)) channel.input_queue = {description.ramp_cycles, input_depths};
  if (inputs.has(Ramp)) channel.output_queue = {1, output_depths};

  channel.lanes.resize(kLanes);
  area_.for_each_pe([&](int lane, Coord at) {
    if (const Routing* routing = fabric.routing(at, color)) install(channel, lane, routing);
  });
}

// An output needs arbitration only if some router has two colours on it.
void Routers::add_arbiters(const Fabric& fabric) {
  const auto consider = [&](auto claim_of, auto uses) {
    Arbiter arbiter;
    Plane once;
    Plane twice;
    for (Channel& channel : channels_) {
      Plane* claim = claim_of(channel);
      if (claim == nullptr) continue;
      Plane users;
      area_.for_each_pe([&](int lane, Coord at) { users.assign(lane, uses(at, channel.color)); });
      twice |= once & users;
      once |= users;
      arbiter.add(channel.color, *claim);
    }
    if (twice.any()) arbiters_.push_back(std::move(arbiter));
  };
  for (const Direction side : kPortDirections) {
    consider(
        [&](Channel& channel) {
          return channel.outlet(side) != nullptr ? &channel.outlet(side)->granted : nullptr;
        },
        [&](Coord at, Color color) { return fabric.outputs(at, color).has(side); });
  }
  consider(
      [](Channel& channel) { return channel.output_queue.exists() ? &channel.granted_ramp_up : nullptr; },
      [&](Coord at, Color color) { return fabric.inputs(at, color).has(Ramp); });
}

void Routers::connect(const std::array<Routers*, kLinks>& neighbors) {
  neighbors_ = neighbors;
  for (Channel& channel : channels_) {
    const auto beyond = [&](Direction side) {
      Routers* next = neighbors[index_of(side)];
      return next != nullptr ? next->channel(channel.color) : nullptr;
    };
    for (Inlet& inlet : channel.inlets) {
      const bool is_link = inlet.side != Ramp;
      inlet.granted_here = is_link ? grants_of(&channel, opposite(inlet.side)) : &channel.granted_ramp_up;
      if (is_link) inlet.granted_beyond = grants_of(beyond(inlet.side), opposite(inlet.side));
    }
    for (Outlet& outlet : channel.outlets) {
      const bool is_link = outlet.side != Ramp;
      outlet.room_here = is_link ? room_of(&channel, opposite(outlet.side)) : &channel.input_queue.room();
      if (is_link) outlet.room_beyond = room_of(beyond(outlet.side), opposite(outlet.side));
    }
    channel.room_at_ramp = room_of(&channel, Ramp);
  }
}

}  // namespace wsesim::fast
