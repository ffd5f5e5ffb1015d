// Steps the tiles until nothing moves.
//
// Time goes in epochs of a few cycles. Within one, a thread sweeps its band of tile rows once, taking each
// row through all of the epoch's cycles while it is in cache: a row decides two rows behind its previous
// cycle, and commits one row behind its decision. Neighbouring bands sweep in opposite directions, so that
// they reach their common border together, and only the rows at a border wait for another thread.
//
// Tiles in which nothing moves are skipped, and when all are, time jumps to the first alarm.
#pragma once

#include "sim/fast/tile_grid.hpp"

namespace wsesim::fast {

ActivityBins step_to_standstill(const TileGrid& tiles, const EngineOptions& options, Cycle first,
                                int threads);

}  // namespace wsesim::fast
