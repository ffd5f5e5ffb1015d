// Checks every point of a sweep before any runs, and gives each its id.
#pragma once

#include <functional>

#include "sim/run/registry.hpp"
#include "tools/sweep/sweep_file.hpp"
#include "tools/sweep/sweep_folder.hpp"

namespace wsesim {

// An id is a hash of the point's whole config, the contents of its input files, and `program_id`.
//
// A key is left out of the points at which it has no effect, and those that then look alike become one. A key
// that has an effect at no point is refused.
PointList list_points(const SweepFile& sweep, const Registry& registry, const std::string& program_id,
                      const std::function<void(std::size_t listed)>& on_progress = {});

// The running program's file.
std::string program_path();
// A hash of that file, which unlike the version number changes with every change to the simulator.
std::string program_id();

}  // namespace wsesim
