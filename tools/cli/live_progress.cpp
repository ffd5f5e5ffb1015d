#include "tools/cli/live_progress.hpp"

#include <fmt/core.h>

#include <csignal>

#include "tools/cli/memory_limit.hpp"

namespace wsesim {

LiveProgress::LiveProgress(const char* step) : step_(step) {
  if (!has_room_for_threads(1)) return;  // The work matters more. report() then draws by itself.
  // The thread inherits this mask, which leaves every signal to the threads that expect it.
  sigset_t all;
  sigset_t before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  try {
    thread_ = std::thread(&LiveProgress::show_until_done, this);
  } catch (const std::system_error&) {
    is_done_ = true;  // The same goes for a limit on threads.
  }
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return is_started_ || is_done_; });
}

LiveProgress::~LiveProgress() {
  {
    const std::scoped_lock lock(mutex_);
    is_done_ = true;
  }
  changed_.notify_one();
  if (thread_.joinable()) thread_.join();
}

void LiveProgress::report(double fraction, std::string text) {
  const std::scoped_lock lock(mutex_);
  fraction_ = fraction;
  text_ = std::move(text);
  reported_ = Clock::now();
  if (!thread_.joinable()) bar_.show(fraction_, text_);
}

void LiveProgress::show_until_done() {
  using namespace std::chrono_literals;
  const Clock::time_point began = Clock::now();
  allocate_once();
  std::unique_lock lock(mutex_);
  is_started_ = true;
  changed_.notify_all();
  while (!changed_.wait_for(lock, 100ms, [&] { return is_done_; })) {
    const Clock::time_point now = Clock::now();
    const bool is_recent = !text_.empty() && now - reported_ < 2s;
    try {
      bar_.show(fraction_,
                is_recent ? text_ : fmt::format("{}, after {} s", CurrentStep::name(), (now - began) / 1s));
    } catch (const std::bad_alloc&) {
      return;  // The work will run out too, and can say so.
    }
  }
}

}  // namespace wsesim
