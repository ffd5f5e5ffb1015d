// A 16 x 16 square of PEs and routers: the unit that is stepped, skipped and given to a thread.
#pragma once

#include "sim/fast/datapaths.hpp"
#include "sim/fast/routers.hpp"

namespace wsesim::fast {

struct Tile {
  Tile(const Program& program, const ResultBuilder& result, TileArea area)
      : routers(program, area, datapaths), datapaths(program, result, area, routers) {}

  Routers routers;
  Datapaths datapaths;
  bool datapaths_moved = false;
};

// A cycle has two halves. All neighbours of a tile must decide before it commits, and commit before it
// decides.
struct TileStepper {
  // Returns the sides whose tiles must commit in this cycle and decide in the next.
  Directions (*decide)(Tile& tile, Cycle now, ActivityBins& busy);
  // Returns the next cycle in which the tile must decide, unless a neighbour acts on it.
  Cycle (*commit)(Tile& tile, Cycle now, bool neighbors_acted);
};

// The stepper for the widest vector instructions that this processor has.
TileStepper best_stepper();

}  // namespace wsesim::fast
