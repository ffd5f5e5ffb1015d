// The kernel `csl`: a program in CSL, driven by its Python host script (docs/csl.md).
#pragma once

#include "kernels/csl/runtime/build.hpp"
#include "kernels/csl/runtime/message.hpp"
#include "sim/run/kernel.hpp"

namespace wsesim::csl {

// A host script that is running already, and has started wsesim for a folder that cslc wrote.
struct Caller {
  const Channel& channel;
  Sources sources;
  std::optional<Message> reply_to_stop;  // It is due once the run has been reported.
};

// Once it has loaded, its workload is a `const Build*`. With a caller, kernel.host is only a record of that
// script's command line.
KernelType csl_kernel(Caller* caller = nullptr);

}  // namespace wsesim::csl
