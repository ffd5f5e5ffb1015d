#include "sim/diagnosis.hpp"

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

void check_tasks_ended(const Core& core) {
  for (int thread = 0; core.has_live_transfers(); ++thread) {
    if (const Transfer* live = core.transfer(thread)) {
      throw DeadlockError("deadlock: task '{}' on PE {} waits on colour {}",
                          core.image().tasks[static_cast<int>(live->task)].name, core.at(),
                          index_of(live->input ? *live->input : *live->output));
    }
  }
  for (std::size_t id = 0; id < core.image().tasks.size(); ++id) {
    if (core.is_unfinished(static_cast<TaskId>(id))) {
      throw DeadlockError("deadlock: task '{}' on PE {} is blocked, and nothing is left to unblock it",
                          core.image().tasks[id].name, core.at());
    }
  }
}

void check_delivered(const Standstill& state, Coord at, Color color) {
  int held = state.in_input_queue(at, color) + state.in_output_queue(at, color);
  for (const Direction input : kPortDirections) held += state.in_router(at, color, input);
  if (held > 0) {
    throw ProgramError("every task has ended, but {} wavelets of colour {} are left undelivered at PE {}",
                       held, index_of(color), at);
  }
}

}  // namespace

void check_finished(const Program& program, const Standstill& state) {
  const Mesh mesh = program.mesh();
  for (std::size_t pe = 0; pe < mesh.size(); ++pe) check_tasks_ended(state.core(mesh.coord(pe)));
  const std::vector<Color> colors = program.fabric().colors();
  for (std::size_t pe = 0; pe < mesh.size(); ++pe) {
    if (!state.may_hold_wavelets(mesh.coord(pe))) continue;
    for (const Color color : colors) check_delivered(state, mesh.coord(pe), color);
  }
}

void refuse_undrained_reroute(Cycle now, Coord at, Color color) {
  throw ProgramError("cycle {}, PE {}: the route of colour {} is rewritten before it has drained", now, at,
                     index_of(color));
}

void refuse_missing_values(Cycle now, Coord at, Color color) {
  throw ProgramError(
      "cycle {}, PE {}: colour {} carries floating-point values that are read as integers, which needs "
      "run.numerics: true",
      now, at, index_of(color));
}

void refuse_endless_run(std::int64_t max_cycles) {
  throw ProgramError(
      "the program has not ended after {} cycles. If it should take longer, raise run.max_cycles",
      with_commas(max_cycles));
}

}  // namespace wsesim
