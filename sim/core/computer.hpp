// The computer that wsesim runs on, as against the machine that it simulates.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace wsesim {

// What this process may use, as far as its CPU set, its control groups, `ulimit` and the scheduler's
// variables tell. The memory is for the process and its children together.
int granted_cores();
std::int64_t granted_memory_bytes();

// The lowest limit of the control groups, version 1 or 2, that `list` names, or 0 if they set none. `list` is
// a file like /proc/self/cgroup, and `mounts` one like /proc/self/mountinfo.
std::int64_t control_group_memory_bytes(const std::string& list, const std::string& mounts);

// The most memory that this process, or a child of it, has held so far.
std::int64_t peak_memory_bytes();

// Throws an EnvironmentError if `bytes` cannot be had. Allocating them might succeed, only for the system to
// kill the process later, with no message.
void require_memory(std::int64_t bytes, std::string_view purpose);

// These give the limit, what sets it, and the advice last given below. The first goes on from `opening`, such
// as "this run may need", and the second is for a failed allocation.
std::string short_of_memory_message(std::string_view opening, std::int64_t bytes);
std::string out_of_memory_message();
void set_memory_advice(std::string advice);

}  // namespace wsesim
