// A plan with the scripts of all PEs. It makes a program of any number of steps, and reads fields from its
// result.
#pragma once

#include "kernels/stencil/language/initial_values.hpp"
#include "kernels/stencil/schedule/script.hpp"
#include "sim/result.hpp"

namespace wsesim::stencil {

// The least cycles of a step on the PE with the most to do.
struct StepBound {
  Coord at;
  std::int64_t cycles = 0;
};

class Schedule {
 public:
  Schedule(Plan plan, const Machine& machine, const InitialValues& initial);
  Schedule(const Schedule&) = delete;
  Schedule& operator=(const Schedule&) = delete;

  const Plan& plan() const { return plan_; }
  // The program refers to this schedule, and that to the initial values.
  Program program(int steps) const;
  StepBound step_bound() const;

  // A result fills an array when it is first read. After this, any thread may read().
  void touch_fields(const Result& result) const;
  // Part of one z column as it was before `step`, which is the number of steps that ran, or one less.
  void read(const Result& result, int step, int field, Triple first, std::span<float> values) const;

 private:
  // All that the PEs of one kind share.
  struct Role {
    Coord example;
    Script script;
    std::vector<std::pair<Color, Routing>> routes;
  };

  const Role& role_of(Coord at) const;
  Contents contents_of(int slot) const;
  void bind_queues(PeBuilder& pe) const;
  Task run(Pe& pe, int steps) const;
  Issue issue(Pe& pe, const Instruction& instruction, int step) const;

  Plan plan_;
  Machine machine_;
  const InitialValues& initial_;
  std::array<std::vector<int>, 2> kinds_;  // Of each mesh column, and of each mesh row.
  std::vector<std::vector<Role>> roles_;   // By those two kinds.
  Work end_of_step_;
};

}  // namespace wsesim::stencil
