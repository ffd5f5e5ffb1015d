// Teardown, colour swap, several inputs, loose ends, and the host's streams.
#include "tests/sim/features.hpp"

namespace wsesim::testing {
namespace {

TEST_CASE("a colour that is torn down stands still until the teardown task has given it a route") {
  for (const bool releases : {true, false}) {
    Row row(2);
    row.pe(0).route(kRed, Ramp, East);
    row.pe(0).bind_output(kRed, 0);
    row.pe(1).route(kRed, West, {});
    row.pe(1).allow_rewriting(kRed);
    row.pe(1).bind_input(kRed, 0);
    row.pe(0).start("send", [](Pe& pe) -> Task {
      const Control tear_down_next{Command::Nothing, Command::Teardown};
      Routing popping = pe.routing(kRed);
      popping.pop = PopMode::Always;
      co_await pe.configure(kRed, popping);
      co_await pe.move(out(kRed), words(1, 2));
      co_await pe.send_control(kRed, tear_down_next);
      co_await pe.move(out(kRed), words(3, 2));
    });
    row.pe(1).define_teardown_task("teardown", given(
                                                   [](Pe& pe, bool releases) -> Task {
                                                     note(pe, pe.take_teardowns());
                                                     const Routing down_the_ramp{{{West, Ramp}}};
                                                     if (releases) co_await pe.configure(kRed, down_the_ramp);
                                                     co_await pe.move(words(0, 2), in(kRed));
                                                   },
                                                   releases));
    if (!releases) {
      row.check_waits("the router of PE (1, 0) has it torn down");
      continue;
    }
    row.at_pause([](Simulation& simulation) {
      CHECK(notes(simulation, 1) == Words{bit_of(kRed)});
      CHECK(read_words(simulation, 1, 0, 2) == Words{3, 4});
    });
  }
}

TEST_CASE("a route cannot be rewritten in the middle of a send, nor given a port that was not allowed") {
  for (const Direction output : {Ramp, West}) {
    Row row(2);
    row.connect(kRed, 0, East);
    start_move(row.pe(0), out(kRed), words(0, 40));
    row.pe(1).start("hasty", given(
                                 [](Pe& pe, Direction output) -> Task {
                                   const Routing routing{{{West, output}}};
                                   pe.spin(10);
                                   co_await pe.configure(kRed, routing);
                                 },
                                 output));
    check_fails(row.program,
                {output == Ramp ? "is rewritten while a send passes" : "a port that was not allowed"});
  }
}

TEST_CASE("a swapped colour hears its partner's wavelets, which the partner hears too unless it is swapped") {
  for (const bool both_swap : {false, true}) {
    Row row(2);
    row.pe(0).route(kRed, Ramp, East);
    row.pe(0).bind_output(kRed, 0);
    start_move(row.pe(0), out(kRed), words(1, 2));
    for (const Color color : {kRed, kBlue}) {
      row.pe(1).route(color, {.positions = {{West, Ramp}}, .swaps_x = both_swap || color == kBlue});
      row.pe(1).bind_input(color, index_of(color));
    }
    row.pe(1).start("both", [](Pe& pe) -> Task {
      co_await pe.move(words(0, 2), in(kRed)).async();
      co_await pe.move(words(2, 2), in(kBlue)).async();
    });
    row.at_pause([&](Simulation& simulation) {
      CHECK(read_words(simulation, 1, 0, 4) == (both_swap ? Words{100, 101, 1, 2} : Words{1, 2, 1, 2}));
    });
    if (both_swap) row.check_waits("PE (0, 0) has no route for it");
  }
}

// Both ends of a row of three send two words to the middle on one colour.
Row merging(const Machine& machine, int east_delay) {
  Row row(machine);
  row.pe(1).route(kRed, {{{West, Ramp, East}}});
  row.pe(1).bind_input(kRed, 0);
  start_move(row.pe(1), words(0, 4), in(kRed));
  for (const int x : {0, 2}) {
    row.pe(x).route(kRed, Ramp, x == 0 ? East : West);
    row.pe(x).bind_output(kRed, 0);
    start_move(row.pe(x), out(kRed), words(0, 2), x == 0 ? 2 : east_delay);
  }
  return row;
}

TEST_CASE("a route with two inputs takes from either, but not from both at once, nor on every machine") {
  merging(ideal(3), 0).at_pause([](Simulation& simulation) {
    CHECK(read_words(simulation, 1, 0, 4) == Words{200, 201, 0, 1});
  });
  check_fails(merging(ideal(3), 1).program,
              {"cycle 6, PE (1, 0): colour 0 has wavelets from the east and west at once"});
  Machine single = ideal(3);
  single.fabric.several_inputs = false;
  check_error<ProgramError>([&] { merging(single, 0); }, {"machine.fabric.several_inputs"});
}

TEST_CASE("an operation has two fabric inputs where the machine allows it") {
  for (const int allowed : {2, 1}) {
    Machine machine = ideal(3);
    machine.pe.fabric_inputs = allowed;
    Row row(machine);
    row.connect(kRed, 0, East);
    row.connect(kBlue, 2, West);
    start_move(row.pe(0), out(kRed), words(0, 2));
    start_move(row.pe(2), out(kBlue), words(5, 2));
    row.pe(1).start("subtract",
                    [](Pe& pe) -> Task { co_await pe.subtract(words(0, 2), in(kBlue), in(kRed)); });
    if (allowed == 1) {
      check_fails(row.program, {"on this machine an operation has at most one fabric input"});
    } else {
      row.at_pause([](Simulation& simulation) { CHECK(read_words(simulation, 1, 0, 2) == Words{205, 205}); });
    }
  }
}

TEST_CASE("a loose end is an error only once a wavelet takes it") {
  for (const Direction side : {East, West}) {
    Row row(2);
    row.pe(0).route(kRed, Ramp, side);
    row.pe(0).bind_output(kRed, 0);
    row.at_pause([](Simulation& simulation) { CHECK(simulation.finish().cycles == 0); });
    start_move(row.pe(0), out(kRed), words(0, 1));
    check_fails(row.program, {"cycle 3, PE (0, 0): a wavelet of colour 0 is routed",
                              side == East ? "but PE (1, 0) has no input from the west" : "out of the mesh"});
  }
}

TEST_CASE(
    "a colour without an input queue waits in the router, and only wavelets that crossed a link are "
    "counted") {
  Row row(2);
  route_straight(row.program, kRed, {0, 0}, East, 1);
  row.pe(0).bind_output(kRed, 0);
  start_move(row.pe(0), out(kRed), words(0, 40));
  row.check_waits("PE (1, 0) has no input queue for it");
  row.at_pause([](Simulation& simulation) {
    const PeCounters sender = simulation.finish().at({0, 0});
    CHECK(sender.link_wavelets[index_of(East)] == 4);
    CHECK(sender.busy_cycles == 4 + 5 + 4);  // The three buffers on its way.
  });
}

TEST_CASE("the host streams words in, and out as far as it listens") {
  Row row(1);
  row.pe(0).route(kRed, HostPort, Ramp);
  row.pe(0).route(kBlue, Ramp, HostPort);
  row.pe(0).bind_input(kRed, 0);
  row.pe(0).bind_output(kBlue, 0);
  row.pe(0).start("add", [](Pe& pe) -> Task { co_await pe.add(out(kBlue), in(kRed), words(0, 20)); });
  row.check_waits("the host has to stream it to PE (0, 0)");
  row.at_pause([](Simulation& simulation) {
    simulation.stream_in({0, 0}, kRed, Words(30, 50));
    simulation.stream_out({0, 0}, kBlue, 3);
    CHECK(simulation.advance().cycles == 2 + 3 + 5 + 4);  // The ramp, then three words and two full buffers.
    CHECK(simulation.streamed({0, 0}, kBlue).received == Words{50, 51, 52});
    CHECK(simulation.streamed({0, 0}, kRed).unsent == 30 - 12 - 5);
    CHECK(simulation.waits().find("the host has to take it from PE (0, 0)") != std::string::npos);
    check_error<Error>([&] { simulation.stream_out({0, 0}, kRed, 1); }, {"has no route to the host"});
  });
}

}  // namespace
}  // namespace wsesim::testing
