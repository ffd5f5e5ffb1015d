// The tasks of one PE in an unruly program. They draw what to do as they run, from dice of their own, and log
// what they see. All their operands lie in a few hundred bytes, so live operations and scalar code often
// meet.
#pragma once

#include "sim/program.hpp"
#include "tests/sim/systemc/dice.hpp"

namespace wsesim::testing {

// Its raw memory.
constexpr int kUnrulyAddress = 1000;
constexpr int kUnrulyBytes = 512;

struct UnrulyPlan {
  std::vector<Color> routed;
  std::vector<Color> inputs;  // Each has the queue of its own number, as has each output.
  std::vector<Color> outputs;
  ColorSet rewritable = 0;
  Color spare{};
  bool rebinds = false;
  bool is_reckless = false;  // It may break a rule.
  double control_share = 0;
  double blocking_share = 0;
  std::vector<FifoId> fifos;
  TaskId side_task = kNoTask;
  SourceLine line{};
  Array<std::uint32_t> pending;   // The last operation of each microthread.
  Array<std::uint32_t> controls;  // The words of control wavelets that any PE can take.
};

Task unruly_stage(Pe& pe, const UnrulyPlan& plan, std::uint64_t seed);
// For data and control tasks.
Task unruly_consumer(Pe& pe, int tag);
Task unruly_side_task(Pe& pe);
Task unruly_teardown(Pe& pe, const UnrulyPlan& plan);

}  // namespace wsesim::testing
