// Sets up a Program from an executable: one image for all PEs with the same code, and each PE's routes.
#pragma once

#include "kernels/csl/vm/image.hpp"
#include "sim/program.hpp"

namespace wsesim::csl {

Program load(const std::shared_ptr<const Executable>& executable);

// What load() gives each PE.
Buffer registers_of(const Image& image);
Buffer profile_of(const Image& image);
TaskId launch_task_of(const Image& image, const std::string& function);

}  // namespace wsesim::csl
