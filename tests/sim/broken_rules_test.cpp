// What a task may not do. Each engine must stop it and say so.
#include "tests/sim/failures.hpp"

namespace wsesim::testing {
namespace {

constexpr Array<float> kValues{{.size = 8}};
using Body = Task (*)(Pe&);

// One PE with the array kValues, where red and blue lead back to itself.
Program alone(const TaskFactory& body, const Machine& machine = ideal(1)) {
  Program program(machine);
  PeBuilder pe = program.at({0, 0});
  pe.allocate<float>("values", kValues.size);
  pe.route(kRed, Ramp, Ramp);
  pe.route(kBlue, Ramp, Ramp);
  pe.start("culprit", body);
  return program;
}

void check_stopped(const std::string& reason, Body body, const Machine& machine = ideal(1),
                   ExitCode code = ExitCode::Program) {
  check_fails(alone(body, machine), {"PE (0, 0), task 'culprit'", reason}, {}, code);
}

TEST_CASE("an access outside an array is stopped with its cycle") {
  check_stopped("cycle 5, PE (0, 0), task 'culprit': element 8 is outside the array 'values' of 8",
                [](Pe& pe) -> Task {
                  pe.work({.integers = 5});
                  co_await pe.read_timer();
                  pe.store(kValues, 8, 0);
                });
  check_stopped("element -1 is outside",
                [](Pe& pe) -> Task { co_await pe.move(kValues.strided(1, 3, -1), 0.0F); });
  check_stopped("negative length", [](Pe& pe) -> Task { co_await pe.move(kValues.slice(0, -2), 0.0F); });
}

TEST_CASE("memory that a live operation owns cannot be touched") {
  check_stopped("reads 'values' while a live move on colour 0 is writing it", [](Pe& pe) -> Task {
    co_await pe.move(kValues, receive(kRed)).async();
    pe.load(kValues, 3);
  });
  check_stopped("writes 'values' while a live move on colour 0 is reading it", [](Pe& pe) -> Task {
    co_await pe.move(send(kRed), kValues).async();
    co_await pe.move(kValues, 0.0F);
  });
  check_stopped("Join that operation first", [](Pe& pe) -> Task {
    co_await pe.move(kValues, receive(kRed)).async();
    co_await pe.move(kValues.slice(7, 1), receive(kBlue));
  });
}

TEST_CASE("a queue serves one operation at a time, and only a colour that is routed to it") {
  check_stopped("share the input queue of colour 0", [](Pe& pe) -> Task {
    co_await pe.move(kValues, receive(kRed)).async();
    co_await pe.receive_word(kRed);
  });
  check_stopped("share the output queue of colour 0", [](Pe& pe) -> Task {
    co_await pe.move(send(kRed), kValues).async();
    co_await pe.send_word(kRed, 0);
  });
  check_stopped("colour 5, which has no route down",
                [](Pe& pe) -> Task { co_await pe.receive_word(Color{5}); });
  check_stopped("colour 5, which has no route from",
                [](Pe& pe) -> Task { co_await pe.send_word(Color{5}, 0); });
}

TEST_CASE("an asynchronous operation needs a microthread") {
  const Body both_colours = [](Pe& pe) -> Task {
    co_await pe.move(kValues.slice(0, 1), receive(kRed)).async();
    co_await pe.move(kValues.slice(1, 1), receive(kBlue)).async();
  };
  Machine machine = ideal(1);
  machine.pe.microthreads = 1;
  check_stopped("all 1 microthreads are in use", both_colours, machine, ExitCode::DoesNotFit);
  machine.pe.microthread_follows_queue = true;
  check_stopped(
      "queue 2 has no microthread", [](Pe& pe) -> Task { co_await pe.move(send(kBlue), kValues).async(); },
      machine, ExitCode::DoesNotFit);

  machine.pe.input_queue_wavelets = machine.pe.output_queue_wavelets = {4, 4};
  check_stopped(
      "microthread 0 is in use",
      [](Pe& pe) -> Task {
        co_await pe.move(send(kRed, 8), 1.0F).async();
        co_await pe.move(kValues, receive(kBlue)).async();
      },
      machine);
}

TEST_CASE("a misuse of the task API is named") {
  check_stopped("only an operation with a fabric operand",
                [](Pe& pe) -> Task { co_await pe.move(kValues, 0.0F).async(); });
  check_stopped("lacks its co_await", [](Pe& pe) -> Task {
    (void)pe.send_word(kRed, 0);
    co_return;
  });
  check_stopped("work cannot be negative", [](Pe& pe) -> Task {
    pe.work({.loads = -1});
    co_return;
  });
  check_stopped("empty send", [](Pe& pe) -> Task { co_await pe.move(send(kRed, 0).then_advance(), 0.0F); });
  check_stopped("an array handle is not", [](Pe& pe) -> Task { co_await pe.move(Buffer{.id = 1}, 0.0F); });
  check_stopped("a task handle is not", [](Pe& pe) -> Task { co_await pe.activate(TaskId{1}); });
  check_stopped("no such phase", [](Pe& pe) -> Task { co_await pe.enter(PhaseId{0}); });
  check_stopped("only its own router", [](Pe& pe) -> Task { co_await pe.reroute({}); });
}

Task send_and_reroute(Pe& pe, Reroute reroute, int words) {
  co_await pe.move(send(kRed, words), 1.0F);
  co_await pe.reroute(reroute);
}

Task reroute_after_a_word(Pe& pe, Reroute reroute) {
  co_await pe.receive_word<float>(kRed);
  co_await pe.reroute(reroute);
}

TEST_CASE("a colour cannot be rerouted before it has drained") {
  Machine machine = ideal(2);
  machine.costs.reroute_cycles = 0;
  machine.pe.microthread_change_cycles = 1;
  Program program(machine);
  route_straight(program, kRed, {0, 0}, East, 1);
  PeBuilder west = program.at({0, 0});
  SUBCASE("from the sender's queue") {
    const Reroute back = west.allow_reroute(kRed, {{{Ramp, Ramp}}});
    west.start("hasty", [=](Pe& pe) { return send_and_reroute(pe, back, 3); });
    check_fails(
        program,
        {"cycle 3, PE (0, 0), task 'hasty': the route of colour 0 is rewritten before it has drained"});
  }
  SUBCASE("in a gap within one send") {
    west.route(kBlue, Ramp, Ramp);
    west.start("starved", [](Pe& pe) -> Task {
      co_await pe.move(send(kBlue, 1), 1.0F);
      co_await pe.move(send(kRed, 2), receive(kBlue));
    });
    const Reroute back = program.at({1, 0}).allow_reroute(kRed, {{{Ramp, Ramp}}});
    program.at({1, 0}).start("hasty", [=](Pe& pe) { return reroute_after_a_word(pe, back); });
    check_fails(program, {"cycle 12, PE (1, 0)", "before it has drained"});
  }
}

TEST_CASE("floats cannot be read as integers in a run that drops them") {
  const Program program = alone([](Pe& pe) -> Task {
    co_await pe.move(send(kRed, 1), 1.0F);
    co_await pe.receive_word(kRed);
  });
  CHECK_NOTHROW(run_fast(program, {}));
  check_fails(program, {"PE (0, 0): colour 0", "run.numerics: true"}, {.numerics = false});
}

TEST_CASE("nor can a range filter judge them") {
  Program program(ideal(1));
  program.at({0, 0}).route(kRed, {.positions = {{Ramp, Ramp}}, .filter = Filter::range(0, 0)});
  start_move(program.at({0, 0}), send(kRed, 1), 1.0F);
  check_fails(program, {"PE (0, 0): colour 0", "run.numerics: true"}, {.numerics = false});
}

TEST_CASE("a program that never ends is stopped at the limit") {
  const Program endless = alone([](Pe& pe) -> Task {
    while (true) {
      co_await pe.send_word(kRed, 0);
      co_await pe.receive_word(kRed);
    }
  });
  check_fails(endless, {"has not ended after 1,000 cycles", "run.max_cycles"}, {.max_cycles = 1000});

  const Program four_cycles = alone([](Pe& pe) -> Task { co_await pe.move(kValues, 0.0F); });
  check_fails(four_cycles, {"after 3 cycles"}, {.max_cycles = 3});
  CHECK(run_fast(four_cycles, {.max_cycles = 4}).cycles == 4);
  if (has_systemc()) CHECK(run_systemc(four_cycles, {.max_cycles = 4}).cycles == 4);
}

TEST_CASE("so is one that loops within a cycle") {
  const Program program = alone([](Pe& pe) -> Task {
    while (true) co_await pe.read_timer();
  });
  check_error<Error>([&] { run_fast(program, {}); }, {"without time passing"});
}

}  // namespace
}  // namespace wsesim::testing
