#include "sim/fast/wavefront.hpp"

#include <omp.h>

#include <chrono>
#include <exception>
#include <thread>

namespace wsesim::fast {
namespace {

constexpr int kEpochCycles = 4;
constexpr int kSettlingCycles = 2 * kMaxLatencyCycles;  // Tiles are stepped a little past a run's end.

struct alignas(64) Row {
  std::atomic<Cycle> decided{Cycle{-1}};  // The last cycle for which it has.
  std::atomic<Cycle> committed{Cycle{-1}};
  std::atomic<bool> acted_on = false;  // Some tile of it is, in the cycle being decided.
  std::atomic<bool> roused = false;    // Some tile of it is, for the next cycle.
  Cycle wake{};                        // The first cycle in which one of its tiles must decide.
};

// Rows that two threads share. They start from its two ends, and meet where the work is even.
struct alignas(64) Band {
  int first_row = 0;
  int rows = 0;
  std::atomic<int> claims = 0;  // In this epoch.
};

struct alignas(64) Worker {
  Band* band = nullptr;
  bool sweeps_south = true;
  ActivityBins busy;

  int row(int step) const { return band->first_row + (sweeps_south ? step : band->rows - 1 - step); }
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
        acted_on_(shape_.size()),
        roused_(shape_.size()),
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
    bands_ = std::vector<Band>(divide_up(threads, 2));
    for (int i = 0; i < threads; ++i) {
      Band& band = bands_[i / 2];
      if (i % 2 == 0) band.first_row = shape_.height * i / threads;
      band.rows = shape_.height * (i + 1) / threads - band.first_row;
      workers_.push_back({&band, i % 2 == 0});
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

  // Only a row that another thread has claimed can be behind.
  void wait_for_neighbors(int row, std::atomic<Cycle> Row::* progress, Cycle needed) const {
    for (const int next : {row - 1, row + 1}) {
      if (next < 0 || next == shape_.height) continue;
      wait_until([&] { return (rows_[next].*progress).load(std::memory_order_acquire) >= needed; });
    }
  }

  void sweep(Worker& worker) {
    int rows = 0;  // That it has claimed.
    for (int front = 0; front < rows + 2 * kEpochCycles; ++front) {
      if (rows == front && worker.claims_a_row()) ++rows;
      for (int cycle = std::max(0, (front - rows + 1) / 2); cycle < kEpochCycles && 2 * cycle <= front;
           ++cycle) {
        const int step = front - 2 * cycle;
        const Cycle now = epoch_ + cycle;
        if (step < rows) {
          const int row = worker.row(step);
          if (cycle > 0) wait_for_neighbors(row, &Row::committed, now + -1);
          if (rows_[row].roused.load(std::memory_order_relaxed)) rouse_row(row, now);
          if (rows_[row].wake == now) decide_row(row, now, worker.busy);
          rows_[row].decided.store(now, std::memory_order_release);
        }
        if (step > 0) {
          const int row = worker.row(step - 1);
          wait_for_neighbors(row, &Row::decided, now);
          if (rows_[row].wake == now || rows_[row].acted_on.load(std::memory_order_relaxed))
            commit_row(row, now);
          rows_[row].committed.store(now, std::memory_order_release);
        }
      }
    }
  }

  void decide_row(int row, Cycle now, ActivityBins& busy) {
    if (now > failed_in_.load(std::memory_order_relaxed)) return;
    for (Coord at{0, row}; at.x < shape_.width; ++at.x) {
      const std::size_t index = shape_.index(at);
      if (wake_[index] != now) continue;
      try {
        if (const Directions affected = stepper_.decide(tiles_[index], now, busy); !affected.empty())
          flag(at, affected, acted_on_, &Row::acted_on);
      } catch (...) {
        record_failure(now, index);
      }
    }
  }

  void flag(Coord from, Directions sides, std::vector<std::atomic<bool>>& by_tile,
            std::atomic<bool> Row::* by_row) {
    for (const Direction side : kLinkDirections) {
      const Coord next = neighbor(from, side);
      if (!sides.has(side) || !shape_.contains(next)) continue;
      by_tile[shape_.index(next)].store(true, std::memory_order_relaxed);
      (rows_[next.y].*by_row).store(true, std::memory_order_relaxed);
    }
  }

  static bool take(std::atomic<bool>& flag) {
    const bool was_set = flag.load(std::memory_order_relaxed);
    if (was_set) flag.store(false, std::memory_order_relaxed);
    return was_set;
  }

  void rouse_row(int row, Cycle now) {
    for (std::size_t index = shape_.index({0, row}); index < shape_.index({0, row + 1}); ++index) {
      if (take(roused_[index])) wake_[index] = now;
    }
    rows_[row].wake = now;
    rows_[row].roused.store(false, std::memory_order_relaxed);
  }

  void commit_row(int row, Cycle now) {
    if (now >= failed_in_.load(std::memory_order_relaxed)) return;
    Cycle wake = kNever;
    for (Coord at{0, row}; at.x < shape_.width; ++at.x) {
      const std::size_t index = shape_.index(at);
      if (const bool acted_on = take(acted_on_[index]); acted_on || wake_[index] == now) {
        const TileStepper::Outcome outcome = stepper_.commit(tiles_[index], now, acted_on);
        wake_[index] = outcome.wake;
        if (!outcome.roused.empty()) flag(at, outcome.roused, roused_, &Row::roused);
      }
      wake = std::min(wake, wake_[index]);
    }
    rows_[row].wake = wake;
    rows_[row].acted_on.store(false, std::memory_order_relaxed);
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
  TileStepper stepper_ = best_stepper();
  std::vector<Cycle> wake_;  // By tile.
  std::vector<std::atomic<bool>> acted_on_;
  std::vector<std::atomic<bool>> roused_;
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
