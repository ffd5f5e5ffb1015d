// Sums a stream over the PEs of a row or column, and gives each PE its share of the result. A chain adds the
// stream up from the far end to the line's first PE, which multicasts the sums back. There each router's
// counter filter picks out its PE's share, so the way back costs neither relays nor their latency.
//
// A router has few filters, so it is rerouted for each use. That is safe once the last stream has passed it.
// So the far end always takes the last wavelet of a stream, and opens the next use with one word along the
// chain.
#pragma once

#include "kernels/collectives/chain.hpp"

namespace wsesim::layers {

// In every `period` values of the stream, a PE takes `count` from `first` on.
struct Share {
  int period = 1;
  int first = 0;
  int count = 0;
};

class LineSum {
 public:
  static constexpr int kColors = 3;

  // Lines start at the west or north edge, and run `length` PEs in the direction `forward`.
  LineSum(Direction forward, int length, Color first_color, Type type);

  void route(Program& program, Coord first) const;
  bool is_far_end(Coord at) const { return position(at) + 1 == length_; }
  Color back_color() const { return back_color_; }  // A microthread receives on it.
  // The routing for one use.
  Reroute prepare(PeBuilder& pe, Share share) const;

  // In each use of the line, every PE opens it, adds or passes on each part of the stream in order, and joins
  // `arrival`. The share lands in `to`, which is empty if the PE has none.
  Task open(Pe& pe, const Reroute& routing, Operand to, Pending& arrival) const;
  Issue add(Pe& pe, const Operand& partial) const;
  Issue pass_on(Pe& pe, int values) const;

 private:
  int position(Coord at) const { return forward_ == East ? at.x : at.y; }
  Chain chain(Coord first) const { return {Line{first, forward_, length_}.reversed(), chain_colors_}; }
  Color incoming(Coord at) const { return chain({}).incoming(length_ - 1 - position(at)); }
  Color outgoing(Coord at) const { return chain({}).outgoing(length_ - 1 - position(at)); }
  Operand received(Color color, int values = kLikeOtherOperands) const;
  Operand sent(Coord at, int values = kLikeOtherOperands) const;
  Route way_back(Coord at, bool delivers) const;

  Direction forward_;
  int length_;
  std::array<Color, 2> chain_colors_;
  Color back_color_;
  Type type_;
};

}  // namespace wsesim::layers
