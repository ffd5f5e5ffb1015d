// The scripts and routes of all PEs. Those that stand alike share them.
#pragma once

#include "kernels/stencil/schedule/script.hpp"

namespace wsesim::stencil {

struct Role {
  Coord example;
  std::vector<Script> scripts;  // One for each step from one exchange to the next.
  std::vector<std::pair<Color, Routing>> routes;
};

// The least cycles of a step on the PE with the most to do.
struct StepBound {
  Coord at;
  std::int64_t cycles = 0;
};

class Roles {
 public:
  explicit Roles(const Plan& plan);

  const Role& of(Coord at) const { return roles_[kinds_[0][at.x]][kinds_[1][at.y]]; }
  // Refuses a machine with too few microthreads for the scripts.
  void require_threads(const Program& program, const Tiling& tiling) const;
  StepBound step_bound(const Machine& machine, const Tiling& tiling) const;

 private:
  std::array<std::vector<int>, 2> kinds_;  // Of each column of blocks, and of each row.
  std::vector<std::vector<Role>> roles_;   // By those two kinds.
};

}  // namespace wsesim::stencil
