#include "tools/cli/live_progress.hpp"

#include <fmt/core.h>

#include <csignal>

namespace wsesim {

LiveProgress::LiveProgress(const char* step) : step_(step) {
  // The thread inherits this mask, which leaves every signal to the threads that expect it.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    thread_ = std::thread(&LiveProgress::show_until_done, this);
  } catch (const std::system_error&) {
    is_done_ = true;  // Under a tight limit on memory or threads, the work matters more.
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
}

LiveProgress::~LiveProgress() {
  {
    const std::scoped_lock lock(mutex_);
    is_done_ = true;
  }
  done_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void LiveProgress::report(double fraction, std::string text) {
  const std::scoped_lock lock(mutex_);
  fraction_ = fraction;
  text_ = std::move(text);
  reported_ = Clock::now();
}

void LiveProgress::show_until_done() {
  using namespace std::chrono_literals;
  const Clock::time_point began = Clock::now();
  std::unique_lock lock(mutex_);
  while (!done_.wait_for(lock, 100ms, [&] { return is_done_; })) {
    const Clock::time_point now = Clock::now();
    const bool is_recent = !text_.empty() && now - reported_ < 2s;
    bar_.show(fraction_,
              is_recent ? text_ : fmt::format("{}, after {} s", CurrentStep::name(), (now - began) / 1s));
  }
}

}  // namespace wsesim
