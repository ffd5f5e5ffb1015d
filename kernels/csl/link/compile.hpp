// From source text to an executable: the layout first, and then each distinct PE's code.
#pragma once

#include "kernels/csl/vm/image.hpp"

namespace wsesim::csl {

std::shared_ptr<const Executable> compile(const Options& options, const Machine& machine);

}  // namespace wsesim::csl
