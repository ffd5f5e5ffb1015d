// One step of one PE, as a list of instructions. PEs that stand alike share a script.
#pragma once

#include <limits>

#include "kernels/stencil/schedule/plan.hpp"

namespace wsesim::stencil {

enum class Phase : std::uint8_t { Compute, Exchange, Reduce };

struct Instruction {
  enum class Kind : std::uint8_t {
    Blocking,
    Async,
    JoinAll,  // Every Async since the last one.
    Control,
    Enter,
    NextChunk,
    Map,     // `function` of each element, in scalar code.
    Assign,  // The stages of those kinds.
    Points,
  };

  // What every instruction needs comes first, since a wafer's scripts do not stay in cache.
  int first_step = 0;  // Some copies are needed only early in a run.
  int last_step = std::numeric_limits<int>::max();
  Kind kind = Kind::Blocking;
  Opcode opcode = Opcode::Move;
  Phase phase = Phase::Compute;
  // Those that stand for the constants a, b and test, and that `factor` is multiplied by.
  std::array<int, 4> scalars{kNoScalar, kNoScalar, kNoScalar, kNoScalar};
  Operand to;  // In memory, `array` is a slot of the rotation, or the scratch array of that number.
  Operand a;
  Operand b;
  float factor = 0;
  Control control;
  Node::Kind function = Node::Kind::Select;
  Operand test;
  int stage = 0;
};

using Script = std::vector<Instruction>;

Script write_script(const Plan& plan, const std::vector<Pass>& step, Coord at);

}  // namespace wsesim::stencil
