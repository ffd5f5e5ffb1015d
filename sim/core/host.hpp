// The computer that wsesim runs on, as against the machine that it simulates.
#pragma once

#include <cstdint>
#include <string_view>

namespace wsesim {

// What this process may use, as far as its CPU set, its container and the scheduler's variables tell.
int granted_cores();
std::int64_t granted_memory_bytes();

// The most memory that this process, or a child of it, has held so far.
std::int64_t peak_host_bytes();

// Throws an EnvironmentError if `bytes` cannot be had. Allocating them might succeed, only for the system to
// kill the process later, with no message.
void require_host_memory(std::int64_t bytes, std::string_view purpose);

}  // namespace wsesim
