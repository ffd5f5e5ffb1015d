// Every PE of a line has a partial result for every item, and each item's owner gets them combined. Two
// chains run towards the owner, one from each end. A PE works on items of earlier owners in the backward
// chain and then on those of later owners in the forward one, so a round takes about a cycle a wavelet.
#pragma once

#include <vector>

#include "kernels/collectives/chain.hpp"

namespace wsesim {

class ReduceScatter {
 public:
  // The PE at position p owns the items from starts[p] up to starts[p + 1].
  ReduceScatter(Line line, std::array<Color, 2> forward, std::array<Color, 2> backward,
                std::vector<int> starts)
      : forward_{line, forward}, backward_{line.reversed(), backward}, starts_(std::move(starts)) {}

  // The same on a stretch of this one's line, from position `first` on. It shares the routes. If it is
  // mirrored, its own positions count from the other end.
  ReduceScatter stretch(int first, std::vector<int> starts, bool is_mirrored = false) const;

  void route(Program& program) const;
  int items() const { return starts_.back(); }
  Items owned(int position) const { return {starts_[position], starts_[position + 1]}; }

  // Combines the items in `window`. A round is windows that cover all items in order, on every PE.
  Task reduce(Pe& pe, int position, Items window, Opcode combine, ItemArray partial, ItemArray own) const;

 private:
  Chain forward_;
  Chain backward_;
  std::vector<int> starts_;
};

}  // namespace wsesim
