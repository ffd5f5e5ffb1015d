// Runs kernel.host as a child, and answers it.
#pragma once

#include "kernels/csl/runtime/job.hpp"

namespace wsesim::csl {

// A script that fails is a MismatchError, unless the program failed first.
void run_host_script(Job& job);

}  // namespace wsesim::csl
