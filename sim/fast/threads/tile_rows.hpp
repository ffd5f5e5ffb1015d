// Steps those tiles of a row that are due, and keeps track of when each must be stepped next. wavefront.hpp
// says in which order, and on which thread, rows are taken.
#pragma once

#include <atomic>

#include "sim/fast/threads/halt.hpp"
#include "sim/fast/threads/tile_grid.hpp"

namespace wsesim::fast {

// Something that is kept for the north side and for the south side.
template <class T>
struct BySide {
  T north{};
  T south{};
  T& operator[](Direction side) { return side == North ? north : south; }
};

class TileRows {
 public:
  TileRows(const TileGrid& tiles, Cycle first, Halt& halt);

  // The three parts of a cycle, as in TileStepper.
  void decide(int row, Cycle now, Direction ahead, ActivityBins& busy);
  void begin_commit(int row, Cycle now, Direction ahead);
  void end_commit(int row, Cycle now, Direction ahead);

  // Call this only between epochs, when no thread steps.
  Cycle next_wake() const;

 private:
  // Why a sleeping tile, or some tile of a row, must be stepped. What comes from the east or west counts as
  // coming from behind.
  struct Flags {
    BySide<std::atomic<bool>> acted_on;  // A neighbour on that side sent something new in this cycle.
    // A neighbour changed its room, so the tile must decide in the next cycle.
    std::atomic<bool> roused = false;
  };
  struct alignas(64) Row {
    Flags flags;
    Cycle wake{};  // The first cycle in which one of its tiles must decide.
  };

  bool must_commit(int row, Cycle now, Direction side);
  void for_each_tile(int row, Cycle now, auto visit) const;
  void raise(Coord from, Directions sides, auto flag_of);
  void rouse(Coord from, Directions sides);

  const TileGrid& tiles_;
  Mesh shape_;
  TileStepper stepper_ = best_stepper();
  std::vector<Cycle> wake_;  // By tile.
  std::vector<Flags> flags_;
  std::vector<Row> rows_;
  Halt& halt_;
};

}  // namespace wsesim::fast
