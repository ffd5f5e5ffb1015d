// A sign of life during work that may not report any: a thread shows the CurrentStep, or a recent report.
#pragma once

#include <condition_variable>
#include <mutex>
#include <string>
#include <thread>

#include "sim/core/current_step.hpp"
#include "tools/cli/progress_bar.hpp"

namespace wsesim {

// Nothing else should print while one exists.
class LiveProgress {
 public:
  explicit LiveProgress(const char* step);
  LiveProgress(const LiveProgress&) = delete;
  LiveProgress& operator=(const LiveProgress&) = delete;
  ~LiveProgress();

  void report(double fraction, std::string text);

 private:
  using Clock = std::chrono::steady_clock;

  void show_until_done();

  CurrentStep step_;
  ProgressBar bar_;
  std::mutex mutex_;
  std::condition_variable changed_;
  bool is_started_ = false;
  bool is_done_ = false;
  double fraction_ = 0;
  std::string text_;
  Clock::time_point reported_;
  std::thread thread_;
};

auto with_progress(const char* step, const auto& work) {
  const LiveProgress progress(step);
  return work();
}

}  // namespace wsesim
