// The passes of a step. Each stage is one, which fetches its own halos chunk by chunk. A halo that serves
// more than one stage or step is kept instead, and has a pass of its own that only fetches it.
#pragma once

#include "kernels/stencil/schedule/halo.hpp"

namespace wsesim::stencil {

struct Pass {
  int stage = 0;         // The one that it runs, or that it comes before.
  bool computes = true;  // If not, it only fetches.
  bool is_first_step_only = false;
  Lowered lowered;
  Needs needs;                          // What it fetches.
  Reach margin;                         // How far beyond its own block a PE computes.
  Depths depths;                        // What its chunks divide.
  std::vector<std::vector<int>> waves;  // The lanes of a wave run at once, and the waves in turn.
  bool has_equal_chunks = false;        // They then overlap by up to a cell.

  Depths chunk(int index, int chunks) const;
  int chunks(int wanted) const { return computes ? std::min(wanted, depths.size()) : 1; }
};

struct Passes {
  std::vector<std::vector<Pass>> steps;  // One list for each step from one exchange to the next.
  std::vector<bool> is_kept;             // By field: whether its halo outlasts a chunk.
  std::vector<Reach> reaches;            // By field: how far around its block a PE reads or writes it.

  void for_each(const auto& visit) {
    for (auto& step : steps) std::ranges::for_each(step, visit);
  }
  void for_each(const auto& visit) const {
    for (const auto& step : steps) std::ranges::for_each(step, visit);
  }
};

// With more than one step for each exchange, a PE fetches a deep halo and computes on ever less of it.
Passes plan_passes(const Workload& work, bool factor, bool keeps_halos, int steps_per_exchange);

}  // namespace wsesim::stencil
