#include "tests/sim/failures.hpp"

namespace wsesim::testing {
namespace {

Task two_moves(Pe& pe, Operand first_to, Operand first_from, Operand second_to, Operand second_from) {
  pe.work({.integers = 7});
  co_await pe.move(first_to, first_from);
  co_await pe.move(second_to, second_from);
}

// The ends of a row of three exchange 100 words.
Program exchange(bool sends_first) {
  Program program(ideal(3));
  route_straight(program, kRed, {0, 0}, East, 2);
  route_straight(program, kBlue, {2, 0}, West, 2);
  for (const int x : {0, 2}) {
    const Buffer words = counting(program.at({x, 0}), 100);
    const Operand out = send(x == 0 ? kRed : kBlue);
    const Operand in = receive(x == 0 ? kBlue : kRed);
    program.at({x, 0}).start(x == 0 ? "left" : "right", [=](Pe& pe) {
      return sends_first ? two_moves(pe, out, words, words, in) : two_moves(pe, words, in, out, words);
    });
  }
  return program;
}

Task nothing(Pe& /*pe*/, float /*word*/ = 0) { co_return; }

TEST_CASE("two PEs that both receive first are reported as a circle") {
  check_fails<DeadlockError>(
      exchange(false),
      {"deadlock: 2 PEs are stuck, and no operation has begun or ended since cycle 7. The waits form a "
       "circle:\n"
       "  task 'left' on PE (0, 0) waits on colour 1 to receive (move of 100 wavelets, begun in cycle 7): "
       "PE (2, 0) has to send\n"
       "  task 'right' on PE (2, 0) waits on colour 0 to receive (move of 100 wavelets, begun in cycle 7): "
       "PE (0, 0) has to send"});
}

TEST_CASE("so are two that both send more than the buffers hold") {
  check_fails<DeadlockError>(exchange(true), {"circle", "'left' on PE (0, 0) waits on colour 0 to send",
                                              "PE (2, 0) has to receive", "PE (0, 0) has to receive"});
}

TEST_CASE("a receive that wants more than was sent names the sender that has finished") {
  Program program(ideal(2));
  route_straight(program, kRed, {0, 0}, East, 1);
  start_move(program.at({0, 0}), send(kRed, 3), 1.0F);
  start_move(program.at({1, 0}), counting(program.at({1, 0}), 4), receive(kRed));
  check_fails<DeadlockError>(program, {"1 PE is stuck", "dead end",
                                       "PE (0, 0) has to send, but it has had nothing to run since cycle 3"});
}

TEST_CASE("a multicast is traced to the receiver that holds it up") {
  Program program(ideal(3));
  program.at({1, 0}).route(kRed, Ramp, East | West);
  program.at({0, 0}).route(kRed, East, Ramp);
  program.at({2, 0}).route(kRed, West, Ramp);
  start_move(program.at({1, 0}), send(kRed, 100), 1.0F);
  start_move(program.at({0, 0}), counting(program.at({0, 0}), 100), receive(kRed));
  SUBCASE("with no task") {
    check_fails(program,
                {"multicast is held up at PE (1, 0), and PE (2, 0) has to receive, but it has no task"});
  }
  SUBCASE("whose data task is blocked") {
    program.at({2, 0}).on_wavelet<float>("sink", kRed, nothing, {.blocked = true});
    check_fails(program, {"PE (2, 0) has to receive, but its task 'sink' is blocked"});
  }
}

TEST_CASE("a switch in the wrong position is named") {
  Program program(ideal(2));
  PeBuilder west = program.at({0, 0});
  PeBuilder east = program.at({1, 0});
  SUBCASE("on the way in") {
    west.route(kRed, Ramp, East);
    east.route(kRed, {{{Ramp, Ramp}, {West, Ramp}}});
    start_move(west, send(kRed, 100), 1.0F);
    check_fails(program, {"the router of PE (1, 0) takes it from the ramp, not the west"});
  }
  SUBCASE("on the way out") {
    west.route(kRed, {{{Ramp, Ramp}, {Ramp, East}}});
    east.route(kRed, West, Ramp);
    start_move(east, counting(east, 1), receive(kRed));
    check_fails(program, {"the router of PE (0, 0) sends it to the ramp, not the east"});
  }
}

TEST_CASE("a route that nothing feeds is named") {
  Program program(ideal(2));
  PeBuilder pe = program.at({1, 0});
  start_move(pe, counting(pe, 1), receive(kRed));
  SUBCASE("in the mesh") {
    pe.route(kRed, West, Ramp);
    check_fails(program, {"PE (0, 0) has no route for it"});
  }
  SUBCASE("at its edge") {
    pe.route(kRed, East, Ramp);
    check_fails(program, {"comes from outside the mesh"});
  }
  SUBCASE("because the switches make a loop") {
    program.at({0, 0}).route(kRed, {{{East, East}, {Ramp, East}}});
    pe.route(kRed, West, West | Ramp);
    check_fails(program, {"present routes go round in a loop"});
  }
}

TEST_CASE("a long chain of waits shows both ends") {
  Program program(ideal(30));
  for (int x = 0; x < 29; ++x) {
    const Color in = color_number(x % 2);
    route_straight(program, in, {x + 1, 0}, West, 1);
    start_move(program.at({x, 0}), counting(program.at({x, 0}), 1), receive(in));
  }
  check_fails(program, {"29 PEs", "on PE (0, 0)", "... 19 more waits ...",
                        "PE (29, 0) has to send, but it has no task"});
}

TEST_CASE("a task that is never unblocked is a deadlock") {
  Program program(ideal(1));
  program.at({0, 0}).start("sleeper", [](Pe& pe) { return nothing(pe); }, {.blocked = true});
  check_fails<DeadlockError>(program, {"task 'sleeper' on PE (0, 0) is blocked"});
}

TEST_CASE("wavelets that nobody takes are reported where they lie") {
  Program program(ideal(2));
  route_straight(program, kBlue, {0, 0}, East, 1);
  start_move(program.at({0, 0}), send(kBlue, 7), 1.0F);
  check_fails(
      program,
      {"colour 1 are left undelivered at PE (1, 0): 5 in its input queue, 2 in its router's west input"});
}

}  // namespace
}  // namespace wsesim::testing
