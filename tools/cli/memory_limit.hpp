#pragma once

namespace wsesim {

// For the start of the process. Under `ulimit -v`, running out of memory then ends it with a message and exit
// code 1, wherever that happens.
void prepare_for_memory_limit();

}  // namespace wsesim
