// An exception that leaves an OpenMP region aborts the process, and any allocation may throw one. So each
// body runs under a guard, which carries the first exception out:
//
//   ParallelGuard guard;
//   #pragma omp parallel for
//   for (int i = 0; i < count; ++i) guard.run([&] { work(i); });
//   guard.rethrow();
#pragma once

#include <atomic>
#include <exception>

namespace wsesim {

class ParallelGuard {
 public:
  // Does nothing once a body has failed. Every thread must reach a barrier, so keep those outside `body`.
  void run(auto&& body) noexcept {
    if (has_failed()) return;
    try {
      body();
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  bool has_failed() const { return has_failed_.load(std::memory_order_relaxed); }

  // For after the region.
  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
};

}  // namespace wsesim
