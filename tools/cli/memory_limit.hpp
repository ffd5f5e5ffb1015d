#pragma once

namespace wsesim {

// For the start of the process. Under `ulimit -v`, running out of memory then ends it with a message and exit
// code 1, wherever that happens.
void prepare_for_memory_limit();

// jemalloc crashes if a thread's first allocation finds no memory. So a thread is started only while there is
// room, and allocates at once.
bool has_room_for_threads(int threads);
void allocate_once();
// Does both for OpenMP's threads, under `ulimit -v`. 0 is as many as it would take.
void start_threads_early(int threads);

}  // namespace wsesim
