// The 256 routers of a tile, with the queues between them and their PEs.
//
// The planes move wavelets without knowing them. Scalar code *plans* a stretch of wavelets that all go the
// same way when the first becomes a head: it sets the outputs, starts a countdown, and tells the next routers
// and the PE what is coming. It runs again at the end only to move a switch. A stretch is a whole send,
// unless a filter cuts it.
#pragma once

#include <array>
#include <vector>

#include "pe/hardware.hpp"
#include "sim/fast/arbiter.hpp"
#include "sim/fast/payload.hpp"
#include "sim/fast/plane_buffer.hpp"
#include "sim/fast/plane_counters.hpp"
#include "sim/program.hpp"

namespace wsesim::fast {

// A rectangle of PEs.
struct Area {
  Coord origin;
  Mesh size;
};

// The PEs that a tile covers.
struct TileArea : Area {
  Coord at(int lane) const { return {origin.x + lane % kTileSide, origin.y + lane / kTileSide}; }
  int lane_of(Coord pe) const { return (pe.y - origin.y) * kTileSide + pe.x - origin.x; }
  bool has(int lane) const { return size.contains({lane % kTileSide, lane / kTileSide}); }
  void for_each_pe(auto&& visit) const {
    for (int lane = 0; lane < kLanes; ++lane) {
      if (has(lane)) visit(lane, at(lane));
    }
  }
};

struct Inlet;

// What an inlet has where its colour or the partner colour is swapped in some lane.
struct Crossover {
  Plane hears_own;
  Plane hears_partner;
  Plane offered_room;  // For wavelets that arrive in its colour: all that hear them have room.
  Inlet* partner = nullptr;
};

// One input of the routers, for one colour.
struct Inlet {
  Direction side = Ramp;
  std::unique_ptr<Crossover> crossover;
  const Plane* granted_here = &kNoLanes;  // The outputs that feed it, in this tile and the next.
  const Plane* granted_beyond = &kNoLanes;
  Plane selected;  // The present route takes its wavelets.
  Plane popped;
  PlaneBuffer buffer;

  // The lanes at which a wavelet of its colour arrives in this cycle.
  Plane arrivals() const { return granted_here->of_neighbor(side, *granted_beyond); }
  const Plane& offered_room() const { return crossover ? crossover->offered_room : buffer.room(); }
  // Updates the room that it and its partner offer.
  void offer_room() const;
};

// One colour's claim on an output of the routers.
struct Outlet {
  Direction side = Ramp;
  const Plane* room_here = &kNoLanes;  // The buffers that it feeds, in this tile and the next.
  const Plane* room_beyond = &kNoLanes;
  Plane routed;  // The present stretch goes this way.
  Plane taken;   // This output has taken the head, and another has not.
  Plane granted;
  Plane granted_before;  // When it was last decided.
};

// One colour at one router.
struct RouterLane {
  static constexpr int kPassedBits = 24;

  const Routing* routing = nullptr;
  RunLists::List arriving;  // At any input, and not yet planned.
  RunLists::Inbox inbox;    // Passed down the ramp, and not yet claimed by an operation.
  // Wavelets that have gone to each of these links, and are not yet in the tile's table of links.
  std::uint32_t passed : kPassedBits = 0;
  Directions passed_to;
  std::uint8_t position = 0;
  Command command = Command::Nothing;  // For the switch, when the present stretch ends.
  bool advances : 1 = false;           // The switch also advances then.
  bool within_send : 1 = false;        // A filter has cut the first run, and the rest is to come.
  bool is_torn_down : 1 = false;
  std::int8_t receiving_thread : 7 = -1;
  bool forwards : 1 = false;  // That thread must be given its inputs as they are announced.

  const Route& route() const { return routing->positions[position]; }
};

// One colour's stream between one router and the host.
struct HostStream {
  std::int64_t unplanned = 0;  // Words from the host.
  std::int64_t wanted = 0;     // By the host.
  std::vector<std::uint32_t> received;
};

// One colour in a tile.
struct Channel {
  Color color{};
  bool is_swapped = false;  // An inlet has a crossover.
  bool is_unusual = false;  // A lane has a loose end, several inputs or the host as a port.
  int runs_piled_up = 0;
  std::vector<Inlet> inlets;
  std::vector<Outlet> outlets;  // The ramp, if it is one, comes last.
  const Plane* room_at_ramp = &kNoLanes;
  Plane heads;  // Then narrowed to those that leave in this cycle.
  Plane planned;
  Plane acts_at_end;  // Scalar code must run when the present stretch ends.
  Plane granted_ramp_up;
  Plane consumed;  // By the datapath, in this cycle.
  Plane produced;
  Countdown stretch;
  PlaneBuffer input_queue;
  PlaneBuffer output_queue;
  Plane piled_up;
  std::vector<RouterLane> lanes;
  std::vector<std::uint32_t> filter_counts;  // By lane, once there is a filter.
  std::vector<Directions> loose_ends;        // By lane, if there are any.
  std::vector<HostStream> streams;           // Likewise.

  Inlet* inlet(Direction side);
  Outlet* outlet(Direction side);
  bool is_fed_from(Directions sides) const {
    Plane granted;
    for (const Inlet& inlet : inlets) {
      if (sides.has(inlet.side)) granted |= *inlet.granted_beyond;
    }
    return granted.any();
  }
};

// Is told when wavelets are about to go down a ramp to a live operation.
class RampListener {
 public:
  // One that forwards values must have them at once, since others may ask for its results.
  virtual void feed_forwarder(Channel& channel, int lane) = 0;
  // Others are told once several runs have piled up, so that their messages are read while in cache.
  virtual void empty_inboxes(Channel& channel, const Plane& lanes) = 0;
  // A control wavelet is about to go down some ramp.
  virtual void expect_control() = 0;
  virtual void tear_down(Color color, int lane) = 0;

 protected:
  ~RampListener() = default;
};

class Routers {
 public:
  Routers(const Program& program, TileArea area, RampListener& listener);
  // Once all tiles exist. A missing neighbour is null.
  void connect(const std::array<Routers*, kLinks>& neighbors);

  // These six are defined in routers_step.hpp. Finds the heads, before the datapaths step.
  void begin_cycle();
  // Steps 3 and 4 of the rule. Returns the sides whose tiles are
  // sent something else than in the cycle before.
  Directions decide(Cycle now, Plane& changed);
  // These apply the last decisions of this tile and its neighbours: first all but those of the tile `ahead`,
  // and then those. They return the sides whose tiles now find room in other lanes.
  Directions begin_commit(Cycle now, Direction ahead, bool neighbors_acted, Plane& changed);
  Directions end_commit(Cycle now, Direction ahead, bool neighbor_acted, Plane& changed);
  // After a cycle that changed nothing: how many more like it would end a stretch.
  std::int64_t steady_cycles();
  // Accounts for such cycles without stepping them.
  void skip(std::int64_t cycles);
  // A pause sets the clock back, so a later cycle may have the number of one that has been.
  void pause() { handovers_cycle_ = kNever; }

  const TileArea& area() const { return area_; }
  Channel* channel(Color color) const { return by_color_[index_of(color)]; }
  std::vector<Channel>& channels() { return channels_; }
  RunLists& runs() { return runs_; }
  std::array<std::int64_t, kLinks> link_wavelets(int lane) const;
  // For a colour whose queues the datapath has used.
  void wake(Color color) { awake_ |= bit_of(color); }

  // Announces wavelets that the PE is about to put in its output queue.
  void send(Channel& channel, int lane, Run run) { arrive(channel, lane, std::move(run)); }

  // These are defined in routers_ports.cpp, and are as in Hardware and Standstill.
  Routing routing(Color color, int lane) const;
  void rewrite(int lane, const Reroute& reroute, bool restart_filter);
  bool is_within_send(Color color, int lane) const;
  int in_router(Color color, int lane, Direction input) const;
  int in_queue(Color color, int lane, QueueSide side) const;
  void resize_queue(Color color, int lane, QueueSide side, int depth);
  void feed(Color color, int lane, std::span<const std::uint32_t> words);
  void listen(Color color, int lane, std::int64_t wavelets);
  bool host_listens(Color color, int lane) const;

 private:
  // A run for a router in the next tile, which collects it as it commits.
  struct Handover {
    Run run;
    Color color;
    int lane;
  };

  void add_channel(const Program& program, Color color);
  void add_queues(const Program& program, Channel& channel, Directions inputs, Directions outputs) const;
  void add_crossovers(const Fabric& fabric, Channel& channel);
  void add_arbiters(const Fabric& fabric);
  static void install(Channel& channel, int lane, const Routing* routing, bool restart_filter);
  static void select_input(Channel& channel, int lane);

  void request(Channel& channel, Cycle now);
  static void withdraw(Channel& channel, Plane& across_edges);
  void hear_neighbors(Cycle now, Directions sides);
  void pop_heads(Channel& channel, Plane& changed, Plane& across_edges);

  static void prefetch_for_planning(const Channel& channel, const Plane& lanes);
  void plan(Channel& channel, const Plane& lanes, Cycle now);
  void plan_lane(Channel& channel, int lane, Cycle now);
  Direction admit_head(Channel& channel, int lane, Cycle now) const;
  void single_out(Channel& channel, int lane, Cycle now);
  bool filter_stretch(Channel& channel, int lane, int& stretch, Cycle now);
  void count_passing(RouterLane& router, int lane, Directions links, int wavelets);
  void announce(Channel& channel, int lane, Direction side, Run&& run);
  [[gnu::always_inline]] void arrive(Channel& channel, int lane, Run&& run) {
    if (channel.is_swapped) [[unlikely]]
      return cross_over(channel, lane, std::move(run));
    runs_.append(channel.lanes[lane].arriving, std::move(run));
  }
  void cross_over(Channel& channel, int lane, Run run);
  void end_stretches(Channel& channel, const Plane& lanes);
  void collect(std::vector<Handover>& handovers);

  // A colour that is not awake has no head and no wavelet on the move, and is skipped.
  ColorSet awake_ = 0;
  ColorSet with_heads_ = 0;
  ColorSet had_heads_ = 0;
  ColorSet stays_awake_ = 0;
  ColorSet swapped_ = 0;  // These never sleep, since their partners' wavelets may come to them.
  std::array<ColorSet, kDirections> with_inlet_{};  // By side.
  Directions handover_sides_;
  Cycle handovers_cycle_ = kNever;
  std::vector<Arbiter> arbiters_;
  std::array<Routers*, kLinks> neighbors_{};
  std::array<Channel*, kMaxColors> by_color_{};
  std::vector<Channel> channels_;
  std::array<std::vector<Handover>, kLinks> handovers_;
  RunLists runs_;
  std::vector<std::array<std::int64_t, kLinks>>
      link_wavelets_;  // By lane, once a router's own count will not do.
  TileArea area_;
  Mesh mesh_;
  RampListener& listener_;
};

}  // namespace wsesim::fast
