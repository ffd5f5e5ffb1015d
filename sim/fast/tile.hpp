// A 16 x 16 square of PEs and routers: the unit that is stepped, skipped and given to a thread.
#pragma once

#include "sim/fast/datapaths.hpp"
#include "sim/fast/routers.hpp"

namespace wsesim::fast {

struct Tile {
  Tile(const Program& program, const ResultBuilder& result, TileArea area)
      : routers(program, area, datapaths), datapaths(program, result, area, routers) {}

  bool has_changed = false;  // In the last cycle that it was stepped.
  Routers routers;
  Datapaths datapaths;
};

// In a cycle a tile decides, and then commits its own decisions and its neighbours'. It commits those of the
// tile `ahead` in the sweep last, so that the tile behind need not wait for them to go on to the next cycle.
//
// A cycle that leaves a tile's planes as they were, countdowns aside, will repeat: nothing moves, or streams
// pass at full rate. Such a tile is not stepped, and its decisions stand, until a countdown ends, an alarm
// rings or a neighbour does something new.
struct TileStepper {
  struct Outcome {
    Cycle wake;         // When the tile must next decide, unless a neighbour disturbs it.
    Directions roused;  // The sides whose tiles must decide in the next cycle.
  };

  // Returns the sides whose tiles must commit in this cycle and decide in the next.
  Directions (*decide)(Tile& tile, Cycle now, ActivityBins& busy);
  // Returns the sides that it rouses.
  Directions (*begin_commit)(Tile& tile, Cycle now, Direction ahead, bool neighbors_acted);
  Outcome (*end_commit)(Tile& tile, Cycle now, Direction ahead, bool neighbor_acted);
};

// The stepper for the widest vector instructions that this processor has.
TileStepper best_stepper();

}  // namespace wsesim::fast
