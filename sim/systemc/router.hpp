// A router: "Routers" in docs/timing-model.md.
#pragma once

#include <map>

#include "fabric/fabric.hpp"
#include "sim/diagnosis.hpp"
#include "sim/systemc/wires.hpp"

namespace wsesim::systemc {

// How a PE reaches the route registers of its router.
class RouteRegisters : public virtual sc_core::sc_interface {
 public:
  virtual void rewrite(const Reroute& reroute, bool output_queue_is_empty) = 0;
};

class Router : public ClockedModule, public RouteRegisters {
 public:
  std::array<Receiver, kPorts> inputs;
  std::array<Sender, kPorts> outputs;

  SC_HAS_PROCESS(Router);
  Router(const sc_core::sc_module_name& name, const Fabric& fabric, Coord at) : ClockedModule(name), at_(at) {
    const FabricDescription& description = fabric.description();
    for (const Color color : fabric.colors()) {
      if (fabric.routing(at, color) == nullptr) continue;
      Lane& lane = lanes_[color];
      lane.load(*fabric.routing(at, color));
      for (const Direction input : kPortDirections) {
        if (!fabric.inputs(at, color).has(input)) continue;
        lane.buffers[index_of(input)].emplace(
            description.buffer_wavelets, input == Ramp ? description.ramp_cycles : description.hop_cycles);
      }
    }
    SC_METHOD(announce_room);
    sensitive << clock.pos();
    dont_initialize();
    SC_METHOD(move_wavelets);
    sensitive << clock.neg();
    dont_initialize();
    SC_METHOD(accept_arrivals);
    for (Receiver& input : inputs) sensitive << input.flit;
    dont_initialize();
  }

  void rewrite(const Reroute& reroute, bool output_queue_is_empty) override {
    Lane& lane = lanes_.at(reroute.color);
    const bool is_drained = lane.source().size() == 0 && !lane.is_within_send &&
                            (output_queue_is_empty || lane.route().input != Ramp);
    if (!is_drained) refuse_undrained_reroute(cycle(), at_, reroute.color);
    lane.load(*reroute.routing);
  }

  Route route(Color color) const { return lanes_.at(color).route(); }
  int held(Color color, Direction input) const {
    const auto lane = lanes_.find(color);
    if (lane == lanes_.end()) return 0;
    const std::optional<WaveletBuffer>& buffer = lane->second.buffers[index_of(input)];
    return buffer ? buffer->size() : 0;
  }
  std::int64_t sent(Direction output) const { return sent_[index_of(output)]; }

 private:
  // One colour's way through the router.
  struct Lane {
    std::array<std::optional<WaveletBuffer>, kPorts> buffers;  // By input.
    const Routing* routing = nullptr;
    int position = 0;
    std::uint32_t filter_count = 0;
    std::optional<Directions> owed;  // With a head: the outputs that have yet to take it.
    bool is_within_send = false;

    void load(const Routing& fresh) {
      routing = &fresh;
      position = fresh.start;
      filter_count = fresh.filter.start;
    }
    Route route() const { return routing->positions[position]; }
    WaveletBuffer& source() { return *buffers[index_of(route().input)]; }
  };

  void announce_room() {
    is_active_ = false;
    for (const Direction input : kPortDirections) {
      ColorSet room = 0;
      for (const auto& [color, lane] : lanes_) {
        const std::optional<WaveletBuffer>& buffer = lane.buffers[index_of(input)];
        if (buffer && buffer->has_room()) room |= bit_of(color);
        if (buffer && buffer->is_travelling(now())) is_active_ = true;
      }
      inputs[index_of(input)].room.write(room);
    }
  }

  void move_wavelets() {
    guarded([&] {
      for (auto& [color, lane] : lanes_) {
        if (!lane.owed && lane.source().is_ready(now())) lane.owed = outputs_for_head(lane);
      }
      for (const Direction output : kPortDirections) grant(output);
      for (auto& [color, lane] : lanes_) {
        if (lane.owed && lane.owed->empty()) release_head(lane);
      }
    });
  }

  void accept_arrivals() {
    for (int input = 0; input < kPorts; ++input) {
      if (const Wavelet* wavelet = inputs[input].arrival()) {
        lanes_.at(wavelet->color).buffers[input]->put(*wavelet, now());
      }
    }
  }

  Directions outputs_for_head(Lane& lane) const {
    const Directions routed = lane.route().outputs;
    const Wavelet& head = lane.source().first();
    return routed.has(Ramp) && (head.control || !passes_filter(lane, head)) ? routed.without(Ramp) : routed;
  }

  bool passes_filter(const Lane& lane, const Wavelet& wavelet) const {
    const Filter& filter = lane.routing->filter;
    if (filter.kind == Filter::Kind::None) return true;
    if (filter.kind == Filter::Kind::Counter) return lane.filter_count < filter.passes;
    if (!wavelet.word) refuse_missing_values(cycle(), at_, wavelet.color);
    return filter.in_range(*wavelet.word);
  }

  void grant(Direction output) {
    Sender& port = outputs[index_of(output)];
    ColorSet asking = 0;
    for (const auto& [color, lane] : lanes_) {
      if (lane.owed && lane.owed->has(output) && port.has_room(color)) asking |= bit_of(color);
    }
    const std::optional<Color> winner = arbiters_[index_of(output)].grant(asking);
    if (!winner) return port.send_nothing();

    Lane& lane = lanes_.at(*winner);
    Wavelet wavelet = lane.source().first();
    wavelet.advances_switch = false;
    if (wavelet.control) wavelet.control = lane.routing->passed_on(*wavelet.control);
    port.send(wavelet);
    lane.owed = lane.owed->without(output);
    ++sent_[index_of(output)];
    is_active_ = true;
  }

  void release_head(Lane& lane) {
    const Wavelet head = lane.source().take();
    lane.owed.reset();
    lane.is_within_send = !head.ends_send;
    is_active_ = true;

    const Filter& filter = lane.routing->filter;
    if (lane.route().outputs.has(Ramp) && (!head.control || filter.counts_control)) {
      lane.filter_count = lane.filter_count + 1 == filter.period ? 0 : lane.filter_count + 1;
    }
    if (head.control) lane.position = lane.routing->position_after(lane.position, head.control->first());
    if (head.advances_switch) lane.position = lane.routing->position_after(lane.position, Command::Advance);
  }

  Coord at_;
  std::map<Color, Lane> lanes_;
  std::array<RoundRobin, kPorts> arbiters_;
  std::array<std::int64_t, kPorts> sent_{};
};

}  // namespace wsesim::systemc
