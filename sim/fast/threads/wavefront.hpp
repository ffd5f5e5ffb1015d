// Steps the tiles until nothing moves.
//
// Time goes in epochs of a few cycles. In an epoch, a thread sweeps once over the rows of tiles. It takes
// each row through all of the epoch's cycles while the row is in the cache, so each cycle follows one row
// behind the cycle before it. Two threads share a band of rows, and sweep it from its two ends until they
// meet. They therefore end together wherever the work lies, and wait for each other only where they touch.
//
// Tiles that stand still or repeat themselves are skipped, and when all do, time jumps to the first event.
#pragma once

#include "sim/fast/threads/halt.hpp"
#include "sim/fast/threads/tile_grid.hpp"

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
