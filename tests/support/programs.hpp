// Builders for small test programs. A default Machine has free set-up, a hop of 1 and a ramp of 2 cycles.
#pragma once

#include <numeric>
#include <vector>

#include "sim/program.hpp"

namespace wsesim::testing {

constexpr Color kRed{0};
constexpr Color kBlue{1};

inline Machine ideal(int width, int height = 1) {
  Machine machine;
  machine.mesh = {width, height};
  return machine;
}

// first, first + 1, ...
inline Array<float> counting(PeBuilder pe, int size, float first = 1) {
  std::vector<float> values(size);
  std::iota(values.begin(), values.end(), first);
  return pe.allocate<float>("counting", size, Contents::of(values));
}

inline Task do_move(Pe& pe, Operand to, Operand from, int delay = 0) {
  pe.work({.integers = delay});
  co_await pe.move(to, from);
}

// Gives the PE a task that makes one blocking move, after `delay` cycles of scalar work.
inline void start_move(PeBuilder pe, Operand to, Operand from, int delay = 0) {
  pe.start("move", [=](Pe& self) { return do_move(self, to, from, delay); });
}

// Routes a colour from the ramp of `from` in a straight line down the ramp of the PE `hops` away.
inline void route_straight(Program& program, Color color, Coord from, Direction direction, int hops) {
  for (int hop = 0; hop <= hops; ++hop) {
    program.at(neighbor(from, direction, hop))
        .route(color, hop == 0 ? Ramp : opposite(direction), hop == hops ? Ramp : direction);
  }
}

// Sends 1, 2, ... `words` that way, and returns the array that receives them.
inline Array<float> stream(Program& program, Color color, Coord from, Direction direction, int hops,
                           int words, int receiver_delay = 0) {
  route_straight(program, color, from, direction, hops);
  start_move(program.at(from), send(color), counting(program.at(from), words));
  PeBuilder receiver = program.at(neighbor(from, direction, hops));
  const Array<float> received = receiver.allocate<float>("received", words);
  start_move(receiver, received, receive(color), receiver_delay);
  return received;
}

}  // namespace wsesim::testing
