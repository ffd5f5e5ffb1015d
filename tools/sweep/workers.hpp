// Runs jobs in child processes, so that a crash or an endless job costs that job alone.
//
// What a job needs is known only once it has loaded. So it loads, claims its memory, and waits for its turn.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

namespace wsesim {

struct WorkerLimits {
  int workers = 1;
  std::int64_t memory_bytes = 0;        // A job that claims more than this runs alone.
  std::optional<std::int64_t> seconds;  // For one job, not counting its wait for memory.
};

// Returns when that many bytes are free, beyond what the job has loaded.
using ClaimMemory = std::function<void(std::int64_t bytes)>;

struct Jobs {
  std::size_t count = 0;
  // Runs in the child. An exception from it ends every job, and is thrown again in the parent.
  std::function<void(std::size_t job, const ClaimMemory& claim)> run;
  // These run in the parent. `mishap` is empty, or says how the job crashed or ran out of time.
  std::function<void(std::size_t job, const std::string& mishap)> on_end;
  std::function<void()> on_tick;  // A few times a second.
};

// The caller must not have used OpenMP, which does not survive a fork.
void run_in_workers(const Jobs& jobs, const WorkerLimits& limits);

}  // namespace wsesim
