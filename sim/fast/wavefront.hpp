// Steps the tiles until nothing moves.
//
// Time goes in epochs of a few cycles. Within one, a thread sweeps over tile rows once, taking each row
// through all of the epoch's cycles while it is in cache: each cycle follows one row behind the one before
// it. Two threads share a band of rows, and sweep it from its two ends until they meet. So they end together
// however the work lies, and wait for each other only where they touch.
//
// Tiles that stand still or repeat themselves are skipped, and when all do, time jumps to the first event.
#pragma once

#include "sim/fast/halt.hpp"
#include "sim/fast/tile_grid.hpp"

namespace wsesim::fast {

struct Stepped {
  ActivityBins busy;
  bool was_halted = false;
};

// An `epoch_cycles` of 0 is chosen to suit the tiles.
// `between_epochs` is given the next cycle, on the calling thread, while no tile is being stepped.
Stepped step_tiles(const TileGrid& tiles, Cycle first, Halt& halt, const Team& team, int threads,
                   int epoch_cycles, const std::function<void(Cycle)>& between_epochs);

}  // namespace wsesim::fast
