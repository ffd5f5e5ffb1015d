#include "sim/fast/threads/tile_rows.hpp"

namespace wsesim::fast {
namespace {

bool take(std::atomic<bool>& flag) {
  const bool was_set = flag.load(std::memory_order_relaxed);
  if (was_set) flag.store(false, std::memory_order_relaxed);
  return was_set;
}

}  // namespace

TileRows::TileRows(const TileGrid& tiles, Cycle first, Halt& halt)
    : tiles_(tiles),
      shape_(tiles.shape()),
      wake_(shape_.size(), first),
      flags_(shape_.size()),
      rows_(shape_.height),
      halt_(halt) {
  for (Row& row : rows_) row.wake = first;
}

// A tile that fails halts the simulation in that cycle.
void TileRows::for_each_tile(int row, Cycle now, auto visit) const {
  const int width = shape_.width;
  const std::size_t first = shape_.index({0, row});
  for (int x = 0; x < width; ++x) {
    try {
      visit(Coord{x, row}, first + x);
    } catch (...) {
      halt_.fail(now, tiles_.origin_of(first + x));
    }
  }
}

// Sets a flag of the tiles on those sides, and of their rows.
void TileRows::raise(Coord from, Directions sides, auto flag_of) {
  if (sides.empty()) return;
  for (const Direction side : kLinkDirections) {
    const Coord next = neighbor(from, side);
    if (!sides.has(side) || !shape_.contains(next)) continue;
    flag_of(flags_[shape_.index(next)], side).store(true, std::memory_order_relaxed);
    flag_of(rows_[next.y].flags, side).store(true, std::memory_order_relaxed);
  }
}

void TileRows::rouse(Coord from, Directions sides) {
  raise(from, sides, [](Flags& flags, Direction) -> auto& { return flags.roused; });
}

void TileRows::decide(int row, Cycle now, Direction ahead, ActivityBins& busy) {
  if (now > halt_.last_cycle()) return;
  if (take(rows_[row].flags.roused)) rows_[row].wake = now;
  if (rows_[row].wake != now) return;
  const auto acted_on = [ahead](Flags& flags, Direction side) -> auto& {
    return flags.acted_on[opposite(side == East || side == West ? ahead : side)];
  };
  for_each_tile(row, now, [&](Coord at, std::size_t index) {
    if (take(flags_[index].roused)) wake_[index] = now;
    if (wake_[index] == now) raise(at, stepper_.decide(tiles_[index], now, busy), acted_on);
  });
}

bool TileRows::must_commit(int row, Cycle now, Direction side) {
  if (now >= halt_.last_cycle()) return false;
  if (take(rows_[row].flags.acted_on[side])) rows_[row].wake = now;
  return rows_[row].wake == now;
}

void TileRows::begin_commit(int row, Cycle now, Direction ahead) {
  if (!must_commit(row, now, opposite(ahead))) return;
  for_each_tile(row, now, [&](Coord at, std::size_t index) {
    const bool acted_on = take(flags_[index].acted_on[opposite(ahead)]);
    if (acted_on) wake_[index] = now;
    if (wake_[index] == now) rouse(at, stepper_.begin_commit(tiles_[index], now, ahead, acted_on));
  });
}

void TileRows::end_commit(int row, Cycle now, Direction ahead) {
  if (!must_commit(row, now, ahead)) return;
  Cycle wake = kNever;
  for_each_tile(row, now, [&](Coord at, std::size_t index) {
    if (const bool acted_on = take(flags_[index].acted_on[ahead]); acted_on || wake_[index] == now) {
      const TileStepper::Outcome outcome = stepper_.end_commit(tiles_[index], now, ahead, acted_on);
      wake_[index] = outcome.wake;
      rouse(at, outcome.roused);
    }
    wake = std::min(wake, wake_[index]);
  });
  rows_[row].wake = wake;
}

// A tile that rouses another has changed, and so wakes in the next cycle itself.
Cycle TileRows::next_wake() const { return std::ranges::min_element(rows_, {}, &Row::wake)->wake; }

}  // namespace wsesim::fast
