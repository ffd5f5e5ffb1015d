// Steps the tiles in lockstep. Each thread owns a band of tile rows, and commits a row as soon as the next
// has decided, while it is still in cache. Rows at the border of a band commit after a barrier. Tiles in
// which nothing moves are skipped, and when all are, time jumps to the first alarm.
#include "sim/fast/engine.hpp"

#include <omp.h>

#include <chrono>
#include <exception>

#include "sim/fast/tile_grid.hpp"

namespace wsesim {
namespace fast {
namespace {

int thread_count(Mesh shape, int asked) {
  // With fewer tiles than this a thread, the barriers cost more than the threads gain.
  constexpr int kTilesWorthAThread = 32;
  const int worthwhile = std::min(omp_get_max_threads(), static_cast<int>(shape.size()) / kTilesWorthAThread);
  return std::clamp(asked > 0 ? asked : worthwhile, 1, shape.height);
}

struct alignas(64) Band {
  int first_row = 0;
  int end_row = 0;
  Cycle next = kNever;  // The first cycle in which one of its tiles must decide.
  std::exception_ptr failure;
  ActivityBins busy;
};

class Lockstep {
 public:
  Lockstep(const TileGrid& tiles, const EngineOptions& options, Cycle first)
      : tiles_(tiles),
        shape_(tiles.shape()),
        options_(options),
        first_(first),
        wake_(shape_.size(), first),
        acted_on_(shape_.size()) {}

  ActivityBins run(int threads) {
#pragma omp parallel num_threads(threads)
    {
#pragma omp single
      divide(omp_get_num_threads());
      step_band(omp_get_thread_num());
    }
    ActivityBins busy;
    for (Band& band : bands_) {
      // Bands are in the order of tiles, so this is the same failure on any number of threads.
      if (band.failure) std::rethrow_exception(band.failure);
      busy.merge(std::move(band.busy));
    }
    if (stopped_at_limit_) refuse_endless_run(options_.max_cycles);
    return busy;
  }

 private:
  void divide(int threads) {
    bands_.resize(threads);
    for (int i = 0; i < threads; ++i) {
      bands_[i].first_row = shape_.height * i / threads;
      bands_[i].end_row = shape_.height * (i + 1) / threads;
    }
  }

  void step_band(int index) {
    Band& band = bands_[index];
    const bool alone = bands_.size() == 1;
    const int first_inner = band.first_row + (band.first_row > 0 ? 1 : 0);
    for (Cycle now = first_; now != kNever;) {
      Cycle next = kNever;
      bool failed = false;
      try {
        for (int row = band.first_row; row < band.end_row; ++row) {
          decide_row(row, now, band.busy);
          if (row > first_inner) next = std::min(next, commit_row(row - 1, now));
        }
      } catch (...) {
        band.failure = std::current_exception();
        failed = true;
      }
      if (!alone) {
#pragma omp barrier
      }
      if (!failed && first_inner > band.first_row) next = std::min(next, commit_row(band.first_row, now));
      if (!failed && band.end_row > first_inner) next = std::min(next, commit_row(band.end_row - 1, now));
      band.next = failed ? kFailed : next;
      if (index == 0) report_progress(now);
      if (!alone) {
#pragma omp barrier
      }
      now = next_cycle(index);
    }
  }

  void decide_row(int row, Cycle now, ActivityBins& busy) {
    for (Coord at{0, row}; at.x < shape_.width; ++at.x) {
      const std::size_t index = shape_.index(at);
      if (wake_[index] != now) continue;
      const Directions affected = stepper_.decide(tiles_[index], now, busy);
      if (affected.empty()) continue;
      for (const Direction side : kLinkDirections) {
        const Coord next = neighbor(at, side);
        if (affected.has(side) && shape_.contains(next))
          acted_on_[shape_.index(next)].store(true, std::memory_order_relaxed);
      }
    }
  }

  Cycle commit_row(int row, Cycle now) {
    Cycle next = kNever;
    for (std::size_t index = shape_.index({0, row}); index < shape_.index({0, row + 1}); ++index) {
      const bool acted_on = acted_on_[index].load(std::memory_order_relaxed);
      if (acted_on) acted_on_[index].store(false, std::memory_order_relaxed);
      if (acted_on || wake_[index] == now) wake_[index] = stepper_.commit(tiles_[index], now, acted_on);
      next = std::min(next, wake_[index]);
    }
    return next;
  }

  // Every thread comes to the same answer.
  Cycle next_cycle(int index) {
    Cycle next = kNever;
    for (const Band& band : bands_) next = std::min(next, band.next);
    if (next == kFailed || next == kNever) return kNever;
    if (next - first_ <= options_.max_cycles + kSettlingCycles) return next;
    if (index == 0) stopped_at_limit_ = true;
    return kNever;
  }

  // Between the barriers no thread runs software, so it is safe to look at every tile's PEs.
  void report_progress(Cycle now) {
    if (!options_.on_progress || ++steps_ % 64 != 0) return;
    const auto time = std::chrono::steady_clock::now();
    if (time - last_report_ < std::chrono::milliseconds(200)) return;
    last_report_ = time;
    options_.on_progress({now, tiles_.finished_pes()});
  }

  static constexpr Cycle kFailed{-1};
  static constexpr int kSettlingCycles = 2 * kMaxLatencyCycles;  // Tiles are stepped a little past the end.

  const TileGrid& tiles_;
  Mesh shape_;
  const EngineOptions& options_;
  Cycle first_;
  TileStepper stepper_ = best_stepper();
  std::vector<Cycle> wake_;
  std::vector<std::atomic<bool>> acted_on_;
  std::vector<Band> bands_;
  bool stopped_at_limit_ = false;
  unsigned steps_ = 0;
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
};

}  // namespace
}  // namespace fast

Result run_fast(const Program& program, const EngineOptions& options) {
  ResultBuilder builder(program, options.numerics, options.timeline);
  const int threads = fast::thread_count(fast::TileGrid::shape_for(program.mesh()), options.threads);
  const fast::TileGrid tiles(program, builder, threads);
  ActivityBins busy = fast::Lockstep(tiles, options, builder.first_start()).run(threads);
  check_finished(program, tiles);
  tiles.hand_over(builder);
  Result result = builder.finish(std::move(busy));
  if (result.cycles > options.max_cycles) refuse_endless_run(options.max_cycles);
  return result;
}

}  // namespace wsesim
