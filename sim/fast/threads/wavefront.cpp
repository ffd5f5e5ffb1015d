#include "sim/fast/threads/wavefront.hpp"

#include <thread>

#include "sim/core/parallel.hpp"
#include "sim/fast/threads/tile_rows.hpp"

namespace wsesim::fast {
namespace {

// The last cycle for which a row has done each part.
struct alignas(64) RowProgress {
  std::atomic<Cycle> decided{Cycle{-1}};
  BySide<std::atomic<Cycle>> committed{Cycle{-1}, Cycle{-1}};
};

// Rows that two threads share. They start from its two ends, and meet where the work is even.
struct alignas(64) Band {
  int first_row = 0;
  int rows = 0;
  std::atomic<int> claims = 0;  // The rows that the two have claimed in this epoch.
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
  Wavefront(const TileGrid& tiles, Cycle first, Halt& halt, const std::function<void(Cycle)>& between_epochs)
      : shape_(tiles.shape()),
        halt_(halt),
        between_epochs_(between_epochs),
        epoch_(first),
        rows_(tiles, first, halt),
        progress_(shape_.height) {}

  Stepped run(const Team& team, int threads, int epoch_cycles) {
    // A long epoch reuses the cache more, but a thread needs rows to spare to keep ahead of its neighbour.
    epoch_cycles_ = epoch_cycles > 0 ? epoch_cycles : std::clamp(shape_.height / threads / 2, 4, 16);
    divide(threads);
    // The others would wait for ever for a thread that left, so only this part of the loop may throw.
    ParallelGuard guard;
    team.run(threads, [&](int worker) {
      while (epoch_ != kNever) {
        sweep(workers_[worker]);
        meet();
        if (worker == 0) guard.run([&] { choose_next_epoch(); });
        if (worker == 0 && guard.has_failed()) epoch_ = kNever;
        meet();
      }
    });
    guard.rethrow();
    Stepped stepped{.was_halted = rows_.next_wake() != kNever};
    for (Worker& worker : workers_) stepped.busy.merge(std::move(worker.busy));
    return stepped;
  }

 private:
  void divide(int threads) {
    bands_ = std::vector<Band>(divide_up(threads, 2));
    for (int i = 0; i < threads; ++i) {
      Band& band = bands_[i / 2];
      if (i % 2 == 0) band.first_row = shape_.height * i / threads;
      band.rows = shape_.height * (i + 1) / threads - band.first_row;
      workers_.push_back({&band, i % 2 == 0 ? South : North});
    }
  }

  // Waits are short while every thread has a core. If one has none, further spinning would only keep it from
  // getting one.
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
    const std::atomic<Cycle>& progress = progress_of(progress_[next]);
    wait_until([&] { return progress.load(std::memory_order_acquire) >= needed; });
  }
  void wait_for_decision(int row, Direction side, Cycle now) {
    wait_for_neighbor(row, side, now, [](RowProgress& next) -> auto& { return next.decided; });
  }
  void wait_for_commits(int row, Cycle now) {
    for (const Direction side : {North, South})
      wait_for_neighbor(row, side, now,
                        [&](RowProgress& next) -> auto& { return next.committed[opposite(side)]; });
  }

  void sweep(Worker& worker) {
    const Direction ahead = worker.ahead;
    const Direction behind = opposite(ahead);
    int rows = 0;  // The number of rows that this worker has claimed.
    for (int front = 0; front < rows + epoch_cycles_; ++front) {
      if (rows == front && worker.claims_a_row()) ++rows;
      for (int cycle = std::max(0, front - rows); cycle < epoch_cycles_ && cycle <= front; ++cycle) {
        const int step = front - cycle;
        const Cycle now = epoch_ + cycle;
        if (step < rows) {
          const int row = worker.row(step);
          if (cycle > 0) wait_for_commits(row, now + -1);
          rows_.decide(row, now, ahead, worker.busy);
          progress_[row].decided.store(now, std::memory_order_release);
          wait_for_decision(row, behind, now);
          rows_.begin_commit(row, now, ahead);
          progress_[row].committed[behind].store(now, std::memory_order_release);
        }
        if (step > 0) {
          const int row = worker.row(step - 1);
          wait_for_decision(row, ahead, now);
          rows_.end_commit(row, now, ahead);
          progress_[row].committed[ahead].store(now, std::memory_order_release);
        }
      }
    }
  }

  void choose_next_epoch() {
    for (Band& band : bands_) band.claims.store(0, std::memory_order_relaxed);
    const Cycle next = rows_.next_wake();
    const bool halts = std::max(next, epoch_ + epoch_cycles_) > halt_.last_cycle();
    epoch_ = halts ? kNever : next;
    if (epoch_ != kNever) between_epochs_(epoch_);
  }

  Mesh shape_;
  const Halt& halt_;
  const std::function<void(Cycle)>& between_epochs_;
  Cycle epoch_;  // The first cycle of the present epoch.
  int epoch_cycles_ = 0;
  TileRows rows_;
  std::vector<RowProgress> progress_;
  std::vector<Band> bands_;
  std::vector<Worker> workers_;
  alignas(64) std::atomic<std::size_t> arrivals_ = 0;
};

}  // namespace

Stepped step_tiles(const TileGrid& tiles, Cycle first, Halt& halt, const Team& team, int threads,
                   int epoch_cycles, const std::function<void(Cycle)>& between_epochs) {
  return Wavefront(tiles, first, halt, between_epochs).run(team, threads, epoch_cycles);
}

}  // namespace wsesim::fast
