// Every PE of a line gets the items of all. The owners take turns, in order, at multicasting on two colours:
//
// - Forward, a router passes on its predecessors' items. A control wavelet behind them advances its switch to
//   its own ramp, and the one behind its own items advances it back, and the next owner's on.
// - Backward, a router starts at its own ramp and advances behind its own items. The last owner resets all.
//
// One owner's backward send overlaps the next one's forward send, so a round takes about a cycle a wavelet.
#pragma once

#include <vector>

#include "kernels/collectives/line.hpp"
#include "sim/program.hpp"

namespace wsesim {

class AllGather {
 public:
  // The PE at position p owns the items from starts[p] up to starts[p + 1].
  AllGather(const Machine& machine, Line line, Color forward, Color backward, std::vector<int> starts);

  // The same routes, for a round with some of the items. An owner with none in it still hands on the turn.
  AllGather round(std::vector<int> starts) const;

  void route(Program& program) const;
  int items() const { return starts_.back(); }
  Items owned(int position) const { return {starts_[position], starts_[position + 1]}; }

  // The links that the control wavelets of one round cross.
  std::int64_t control_hops() const;

  // Fills `to` with the items in `window`. A round is windows that cover all items in order, on every PE.
  Task gather(Pe& pe, int position, Items window, ItemArray own, ItemArray to) const;

 private:
  Routing forward_routing(int position) const;
  Routing backward_routing(int position) const;
  // Whether an owner hears its own items, because its switch cannot drop the ramp as it changes input.
  bool echoes_forward(int position) const {
    return echoes_ && position != first_owner_ && position + 1 < line_.length;
  }
  bool echoes_backward(int position) const { return echoes_ && position != last_owner_ && position > 0; }

  Line line_;
  Color forward_;
  Color backward_;
  std::vector<int> starts_;
  std::vector<bool> takes_turn_;
  int first_owner_;
  int last_owner_ = -1;
  bool echoes_;
};

}  // namespace wsesim
