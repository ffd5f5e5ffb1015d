#include "tests/sim/failures.hpp"

namespace wsesim::testing {
namespace {

std::vector<float> read_floats(Simulation& simulation, Coord pe, Buffer buffer) {
  std::vector<float> values(buffer.size);
  simulation.read(pe, buffer, 0, std::as_writable_bytes(std::span(values)));
  return values;
}

// PE 0 sends two values whenever the host activates it, and PE 1 waits for four.
struct TwoHalves {
  TwoHalves() {
    route_straight(program, kRed, {0, 0}, East, 1);
    start_move(program.at({1, 0}), received, receive(kRed));
  }

  void send_from(Simulation& simulation, std::vector<float> values) const {
    simulation.write({0, 0}, sent, 0, std::as_bytes(std::span(values)));
    simulation.activate({0, 0}, sender);
  }

  Program program{ideal(2)};
  Buffer sent = program.at({0, 0}).allocate<float>("sent", 2);
  Buffer received = program.at({1, 0}).allocate<float>("received", 4);
  TaskId sender =
      program.at({0, 0}).define("send", [from = sent](Pe& pe) { return do_move(pe, send(kRed), from); });
};

TEST_CASE("an operation waits across a pause, which adds no cycle") {
  const TwoHalves halves;
  on_each_engine([&](Engine engine) {
    const auto simulation = engine(halves.program, {});
    halves.send_from(*simulation, {1, 2});
    const Pause first = simulation->advance();
    CHECK(first.cycles == 8);
    CHECK(first.waiting_pes == 1);
    CHECK(simulation->waits().find("PE (1, 0) waits on colour 0 to receive") != std::string::npos);

    halves.send_from(*simulation, {3, 4});
    CHECK(simulation->advance().cycles == 16);
    CHECK(simulation->waits().empty());
    CHECK((read_floats(*simulation, {1, 0}, halves.received) == std::vector<float>{1, 2, 3, 4}));
    const Result result = simulation->finish();
    CHECK(result.cycles == 16);
    CHECK(result.at({1, 0}).input_wait_cycles == 12);
  });
}

TEST_CASE("work that is left is an error only at the finish") {
  const TwoHalves halves;
  on_each_engine([&](Engine engine) {
    const auto simulation = engine(halves.program, {});
    CHECK(simulation->advance().cycles == 0);
    CHECK_THROWS_AS(simulation->finish(), DeadlockError);
  });
}

TEST_CASE(
    "the host is refused what lies outside an array, the mesh or a PE's tasks, or belongs to an operation") {
  const TwoHalves halves;
  on_each_engine([&](Engine engine) {
    const auto simulation = engine(halves.program, {});
    simulation->advance();
    check_error<Error>([&] { halves.send_from(*simulation, {1, 2, 3}); },
                       {"the host, at PE (0, 0)", "'sent'"});
    check_error<Error>([&] { simulation->activate({2, 0}, halves.sender); }, {"outside the 2 x 1 mesh"});
    check_error<Error>([&] { simulation->activate({0, 0}, TaskId{1}); }, {"not one of this PE's"});
    check_error<Error>([&] { read_floats(*simulation, {1, 0}, halves.received); }, {"a live move"});
  });
}

TEST_CASE("bank conflicts are counted by PE") {
  Program program(ideal(2));
  for (const int x : {0, 1}) {
    const Buffer values = counting(program.at({x, 0}), 64);
    program.at({x, 0}).start("fma", given(
                                        [](Pe& pe, Buffer values, int x) -> Task {
                                          co_await pe.fma(values.slice(0, 10), values.slice(0, 10),
                                                          values.slice(32 + x, 10), 2);
                                        },
                                        values, x));
  }
  on_each_engine([&](Engine engine) {
    const Result result = run_to_end(engine, program);
    CHECK(result.at({0, 0}).bank_conflict_cycles == 10);
    CHECK(result.at({1, 0}).bank_conflict_cycles == 0);
  });
}

}  // namespace
}  // namespace wsesim::testing
