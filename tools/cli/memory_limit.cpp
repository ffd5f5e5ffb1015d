#include "tools/cli/memory_limit.hpp"

#include <omp.h>
#include <sys/resource.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <exception>
#include <new>
#include <utility>

#include "sim/core/computer.hpp"

namespace wsesim {
namespace {

std::terminate_handler usual_end = nullptr;

thread_local bool has_run_out = false;

// Given up at the first failure, so that there is room to word the message.
std::atomic<void*> reserve = nullptr;

[[noreturn]] void fail_allocation() {
  has_run_out = true;
  std::free(reserve.exchange(nullptr));
  throw std::bad_alloc();
}

// An allocation may fail where no exception can leave, as in a destructor. The exception is then out of
// reach.
[[noreturn]] void end_on_uncaught_exception() {
  if (!std::exchange(has_run_out, false)) usual_end();
  std::fprintf(stderr, "error: %s\n", out_of_memory_message().c_str());
  std::_Exit(1);
}

// The stack grows within the same limit, and failing to is a segmentation fault.
[[gnu::noinline]] void grow_stack() {
  std::array<volatile char, 1 << 19> room;
  room.front() = 0;
}

}  // namespace

void prepare_for_memory_limit() {
  std::set_new_handler(fail_allocation);
  usual_end = std::set_terminate(end_on_uncaught_exception);
  rlimit limit{};
  if (getrlimit(RLIMIT_AS, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY) return;
  grow_stack();
  reserve = std::malloc(1 << 20);
  // A thread's stack and its allocator's arena count in full, however little of them it uses.
  constexpr rlim_t kBytesAThread = rlim_t{256} << 20;
  omp_set_num_threads(
      static_cast<int>(std::clamp<rlim_t>(limit.rlim_cur / kBytesAThread, 1, omp_get_max_threads())));
}

}  // namespace wsesim
