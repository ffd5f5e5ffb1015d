#include "tools/cli/memory_limit.hpp"

#include <omp.h>
#include <sys/mman.h>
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
#include "sim/core/error.hpp"

namespace wsesim {
namespace {

std::terminate_handler usual_end = nullptr;

thread_local bool has_run_out = false;

// Given up at the end, so that there is room to word the message.
constexpr std::size_t kReserveBytes = 4 << 20;
std::atomic<void*> reserve = MAP_FAILED;

[[noreturn]] void fail_allocation() {
  has_run_out = true;
  throw std::bad_alloc();
}

// An allocation may fail where no exception can leave, as in a destructor. The exception is then out of
// reach.
[[noreturn]] void end_on_uncaught_exception() {
  if (!std::exchange(has_run_out, false)) usual_end();
  if (void* room = reserve.exchange(MAP_FAILED); room != MAP_FAILED) munmap(room, kReserveBytes);
  try {
    std::fprintf(stderr, "error: %s\n", out_of_memory_message().c_str());
  } catch (const std::bad_alloc&) {
    std::fputs("error: out of memory\n", stderr);  // Another thread took the room.
  }
  std::_Exit(1);
}

// The stack grows within the same limit, and failing to is a segmentation fault.
[[gnu::noinline]] void grow_stack() {
  std::array<volatile char, 1 << 19> room;
  room.front() = 0;
}

rlim_t address_space_limit() {
  rlimit limit{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &limit);
  return limit.rlim_cur;
}

}  // namespace

void prepare_for_memory_limit() {
  std::set_new_handler(fail_allocation);
  usual_end = std::set_terminate(end_on_uncaught_exception);
  const rlim_t limit = address_space_limit();
  if (limit == RLIM_INFINITY) return;
  grow_stack();
  reserve = mmap(nullptr, kReserveBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  // A thread's stack and its allocator's arena count in full, however little of them it uses.
  constexpr rlim_t kBytesAThread = rlim_t{256} << 20;
  omp_set_num_threads(static_cast<int>(std::clamp<rlim_t>(limit / kBytesAThread, 1, omp_get_max_threads())));
}

bool has_room_for_threads(int threads) {
  const std::size_t bytes = threads * (std::size_t{24} << 20);  // A stack and an arena each.
  void* room = mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return room != MAP_FAILED && munmap(room, bytes) == 0;
}

void allocate_once() {
  void* volatile block = std::malloc(1);
  std::free(block);
}

void start_threads_early(int threads) {
  if (threads == 0) threads = omp_get_max_threads();
  if (threads == 1 || address_space_limit() == RLIM_INFINITY) return;
  if (!has_room_for_threads(threads - 1))
    throw EnvironmentError("{}. Set fewer run.threads", out_of_memory_message());
#pragma omp parallel num_threads(threads)
  allocate_once();
}

}  // namespace wsesim
