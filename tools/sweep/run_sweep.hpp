// Runs the points of a sweep that its folder still lacks.
#pragma once

#include <functional>

#include "sim/run/registry.hpp"
#include "tools/sweep/sweep_file.hpp"
#include "tools/sweep/sweep_folder.hpp"

namespace wsesim {

struct Shard {
  int number = 1;  // From 1.
  int count = 1;
};

struct SweepOptions {
  Shard shard;
  int jobs = 0;                                                   // 0: one for each granted core.
  std::function<void(std::size_t to_run, int at_once)> on_start;  // Unless every point has ended before.
  std::function<void(std::size_t ended, std::size_t to_run)> on_progress;
  std::function<void(const ListedPoint&, const PointRecord&)>
      on_point;  // Also for those that had ended before.
};

struct SweepOutcome {
  std::vector<Status> statuses;  // Of the shard's distinct points.
  std::size_t run_now = 0;
};

// A point that ended in `error` is tried again, since the cause may have been the host. `folder` must have
// been prepared for `list`.
SweepOutcome run_sweep(const SweepFile& sweep, const PointList& list, const SweepFolder& folder,
                       const Registry& registry, const SweepOptions& options);

}  // namespace wsesim
