#include "sim/fast/wavefront.hpp"

#include <omp.h>

#include <chrono>
#include <exception>
#include <thread>

namespace wsesim::fast {
namespace {

constexpr int kSettlingCycles = 2 * kMaxLatencyCycles;  // Tiles are stepped a little past a run's end.

// Something that is kept for the north side and for the south side.
template <class T>
struct BySide {
  T north{};
  T south{};
  T& operator[](Direction side) { return side == North ? north : south; }
};

// Why a tile, or some tile of a row, must be stepped although it sleeps. What comes from the east or west
// counts as from behind.
struct Flags {
  BySide<std::atomic<bool>> acted_on;  // In the cycle being decided.
  std::atomic<bool> roused = false;    // For the next cycle.
};

struct alignas(64) Row {
  std::atomic<Cycle> decided{Cycle{-1}};  // The last cycle for which it has.
  BySide<std::atomic<Cycle>> committed{Cycle{-1}, Cycle{-1}};
  Flags flags;
  Cycle wake{};  // The first cycle in which one of its tiles must decide.
};

bool take(std::atomic<bool>& flag) {
  const bool was_set = flag.load(std::memory_order_relaxed);
  if (was_set) flag.store(false, std::memory_order_relaxed);
  return was_set;
}

// Rows that two threads share. They start from its two ends, and meet where the work is even.
struct alignas(64) Band {
  int first_row = 0;
  int rows = 0;
  std::atomic<int> claims = 0;  // In this epoch.
};

struct alignas(64) Worker {
  Band* band = nullptr;
  Direction ahead = South;
  ActivityBins busy;

  int row(int step) const { return band->first_row + (ahead == South ? step : band->rows - 1 - step); }
  bool claims_a_row() const { return band->claims.fetch_add(1, std::memory_order_relaxed) < band->rows; }
};

class Wavefront {
 public:
  Wavefront(const TileGrid& tiles, const EngineOptions& options, Cycle first)
      : tiles_(tiles),
        shape_(tiles.shape()),
        options_(options),
        first_(first),
        epoch_(first),
        wake_(shape_.size(), first),
        flags_(shape_.size()),
        rows_(shape_.height) {
    for (Row& row : rows_) row.wake = first;
  }

  ActivityBins run(int threads) {
#pragma omp parallel num_threads(threads)
    {
#pragma omp single
      divide(omp_get_num_threads());
      while (epoch_ != kNever) {
        sweep(workers_[omp_get_thread_num()]);
        meet();
        if (omp_get_thread_num() == 0) choose_next_epoch();
        meet();
      }
    }
    if (failure_) std::rethrow_exception(failure_);
    if (stopped_at_limit_) refuse_endless_run(options_.max_cycles);
    ActivityBins busy;
    for (Worker& worker : workers_) busy.merge(std::move(worker.busy));
    return busy;
  }

 private:
  void divide(int threads) {
    // A long epoch reuses the cache more, but a thread needs rows to spare to keep ahead of its neighbour.
    epoch_cycles_ = std::clamp(shape_.height / threads / 2, 4, 16);
    bands_ = std::vector<Band>(divide_up(threads, 2));
    for (int i = 0; i < threads; ++i) {
      Band& band = bands_[i / 2];
      if (i % 2 == 0) band.first_row = shape_.height * i / threads;
      band.rows = shape_.height * (i + 1) / threads - band.first_row;
      workers_.push_back({&band, i % 2 == 0 ? South : North});
    }
  }

  // Waits are short while every thread has a core. When one has not, spinning on would only keep it out.
  static void wait_until(auto&& is_done) {
    constexpr int kSpins = 4000;
    for (int spins = 0; !is_done(); ++spins) {
      if (spins > kSpins) std::this_thread::yield();
    }
  }

  void meet() {
    if (workers_.size() == 1) return;
    const std::size_t arrivals = arrivals_.fetch_add(1, std::memory_order_acq_rel) + 1;
    const std::size_t all = divide_up(arrivals, workers_.size()) * workers_.size();
    wait_until([&] { return arrivals_.load(std::memory_order_acquire) >= all; });
  }

  // Only a row that another thread has claimed can be late.
  void wait_for_neighbor(int row, Direction side, Cycle needed, auto progress_of) {
    const int next = neighbor({0, row}, side).y;
    if (next < 0 || next == shape_.height) return;
    const std::atomic<Cycle>& progress = progress_of(rows_[next]);
    wait_until([&] { return progress.load(std::memory_order_acquire) >= needed; });
  }
  void wait_for_decision(int row, Direction side, Cycle now) {
    wait_for_neighbor(row, side, now, [](Row& next) -> auto& { return next.decided; });
  }
  void wait_for_commits(int row, Cycle now) {
    for (const Direction side : {North, South})
      wait_for_neighbor(row, side, now, [&](Row& next) -> auto& { return next.committed[opposite(side)]; });
  }

  void sweep(Worker& worker) {
    const Direction ahead = worker.ahead;
    const Direction behind = opposite(ahead);
    int rows = 0;  // That it has claimed.
    for (int front = 0; front < rows + epoch_cycles_; ++front) {
      if (rows == front && worker.claims_a_row()) ++rows;
      for (int cycle = std::max(0, front - rows); cycle < epoch_cycles_ && cycle <= front; ++cycle) {
        const int step = front - cycle;
        const Cycle now = epoch_ + cycle;
        if (step < rows) {
          const int row = worker.row(step);
          if (cycle > 0) wait_for_commits(row, now + -1);
          decide_row(row, now, worker);
          rows_[row].decided.store(now, std::memory_order_release);
          wait_for_decision(row, behind, now);
          begin_commit_row(row, now, ahead);
          rows_[row].committed[behind].store(now, std::memory_order_release);
        }
        if (step > 0) {
          const int row = worker.row(step - 1);
          wait_for_decision(row, ahead, now);
          end_commit_row(row, now, ahead);
          rows_[row].committed[ahead].store(now, std::memory_order_release);
        }
      }
    }
  }

  void for_each_tile(int row, auto visit) const {
    const int width = shape_.width;
    const std::size_t first = shape_.index({0, row});
    for (int x = 0; x < width; ++x) visit(Coord{x, row}, first + x);
  }

  void decide_row(int row, Cycle now, Worker& worker) {
    if (take(rows_[row].flags.roused)) rows_[row].wake = now;
    if (rows_[row].wake != now || now > failed_in_.load(std::memory_order_relaxed)) return;
    for_each_tile(row, [&](Coord at, std::size_t index) {
      if (take(flags_[index].roused)) wake_[index] = now;
      if (wake_[index] != now) return;
      try {
        const Directions affected = stepper_.decide(tiles_[index], now, worker.busy);
        raise(at, affected, [&](Flags& flags, Direction side) -> auto& {
          return flags.acted_on[opposite(side == East || side == West ? worker.ahead : side)];
        });
      } catch (...) {
        record_failure(now, index);
      }
    });
  }

  void begin_commit_row(int row, Cycle now, Direction ahead) {
    if (take(rows_[row].flags.acted_on[opposite(ahead)])) rows_[row].wake = now;
    if (rows_[row].wake != now || now >= failed_in_.load(std::memory_order_relaxed)) return;
    for_each_tile(row, [&](Coord at, std::size_t index) {
      const bool acted_on = take(flags_[index].acted_on[opposite(ahead)]);
      if (acted_on) wake_[index] = now;
      if (wake_[index] == now) rouse(at, stepper_.begin_commit(tiles_[index], now, ahead, acted_on));
    });
  }

  void end_commit_row(int row, Cycle now, Direction ahead) {
    if (take(rows_[row].flags.acted_on[ahead])) rows_[row].wake = now;
    if (rows_[row].wake != now || now >= failed_in_.load(std::memory_order_relaxed)) return;
    Cycle wake = kNever;
    for_each_tile(row, [&](Coord at, std::size_t index) {
      if (const bool acted_on = take(flags_[index].acted_on[ahead]); acted_on || wake_[index] == now) {
        const TileStepper::Outcome outcome = stepper_.end_commit(tiles_[index], now, ahead, acted_on);
        wake_[index] = outcome.wake;
        rouse(at, outcome.roused);
      }
      wake = std::min(wake, wake_[index]);
    });
    rows_[row].wake = wake;
  }

  // Sets a flag of the tiles on those sides, and of their rows.
  void raise(Coord from, Directions sides, auto flag_of) {
    if (sides.empty()) return;
    for (const Direction side : kLinkDirections) {
      const Coord next = neighbor(from, side);
      if (!sides.has(side) || !shape_.contains(next)) continue;
      flag_of(flags_[shape_.index(next)], side).store(true, std::memory_order_relaxed);
      flag_of(rows_[next.y].flags, side).store(true, std::memory_order_relaxed);
    }
  }
  void rouse(Coord from, Directions sides) {
    raise(from, sides, [](Flags& flags, Direction) -> auto& { return flags.roused; });
  }

  // Every tile still decides up to that cycle, so the failure kept is the same on any number of threads.
  void record_failure(Cycle now, std::size_t tile) {
    const std::scoped_lock lock(failure_mutex_);
    if (std::pair(now, tile) > std::pair(failed_in_.load(), failed_tile_)) return;
    failed_in_ = now;
    failed_tile_ = tile;
    failure_ = std::current_exception();
  }

  void choose_next_epoch() {
    for (Band& band : bands_) band.claims.store(0, std::memory_order_relaxed);
    epoch_ = kNever;
    if (failure_) return;
    // A tile that rouses another has changed, and so wakes in the next cycle itself.
    for (const Row& row : rows_) epoch_ = std::min(epoch_, row.wake);
    if (epoch_ == kNever) return;
    report_progress();
    stopped_at_limit_ = epoch_ - first_ - kSettlingCycles > options_.max_cycles;
    if (stopped_at_limit_) epoch_ = kNever;
  }

  void report_progress() {
    if (!options_.on_progress || ++epochs_ % 16 != 0) return;
    const auto time = std::chrono::steady_clock::now();
    if (time - last_report_ < std::chrono::milliseconds(200)) return;
    last_report_ = time;
    options_.on_progress({epoch_, tiles_.finished_pes()});
  }

  const TileGrid& tiles_;
  Mesh shape_;
  const EngineOptions& options_;
  Cycle first_;
  Cycle epoch_;  // Its first cycle.
  int epoch_cycles_ = 0;
  TileStepper stepper_ = best_stepper();
  std::vector<Cycle> wake_;  // By tile.
  std::vector<Flags> flags_;
  std::vector<Row> rows_;
  std::vector<Band> bands_;
  std::vector<Worker> workers_;

  std::atomic<Cycle> failed_in_ = kNever;
  std::size_t failed_tile_ = 0;
  std::exception_ptr failure_;
  std::mutex failure_mutex_;
  bool stopped_at_limit_ = false;
  unsigned epochs_ = 0;
  std::chrono::steady_clock::time_point last_report_ = std::chrono::steady_clock::now();
  alignas(64) std::atomic<std::size_t> arrivals_ = 0;
};

}  // namespace

ActivityBins step_to_standstill(const TileGrid& tiles, const EngineOptions& options, Cycle first,
                                int threads) {
  return Wavefront(tiles, options, first).run(threads);
}

}  // namespace wsesim::fast
