// For tests of what compiled programs use: a mesh with Checks::OnUse whose PEs have raw memory.
#pragma once

#include "tests/sim/failures.hpp"

namespace wsesim::testing {

using Words = std::vector<std::uint32_t>;

// `count` words of raw memory, from word `first` on.
inline Operand words(int first, int count) { return raw(Type::U32).slice(4 * first, count); }
inline Operand in(Color color) { return receive(color, kLikeOtherOperands, Type::U32); }
inline Operand out(Color color) { return send(color, kLikeOtherOperands, Type::U32); }

inline void note(Pe& pe, std::int64_t value) {
  const auto word = static_cast<std::uint32_t>(value);
  pe.log(std::as_bytes(std::span(&word, 1)));
}

inline Words read_words(Simulation& simulation, int x, int first, int count) {
  Words values(count);
  simulation.read({x, 0}, raw(Type::U32), 4 * first, std::as_writable_bytes(std::span(values)));
  return values;
}

inline Words notes(Simulation& simulation, int x) {
  const std::vector<std::byte> log = simulation.take_log({x, 0});
  Words values(log.size() / 4);
  std::ranges::copy(log, std::as_writable_bytes(std::span(values)).begin());
  return values;
}

// A row of PEs. Each has 64 words, which start as 100 * x + 0, 1, 2 and so on.
struct Row {
  explicit Row(const Machine& machine) : program(machine) {
    program.set_checks(Checks::OnUse);
    for (int x = 0; x < machine.mesh.width; ++x) {
      pe(x).allocate_raw("memory", 0, 256, Contents::generated<std::uint32_t>([](Coord at, auto values) {
                           std::iota(values.begin(), values.end(), 100 * at.x);
                         }));
    }
  }
  explicit Row(int width) : Row(ideal(width)) {}

  PeBuilder pe(int x) { return program.at({x, 0}); }

  // From one ramp to the next PE's, with the queues of the colour's number.
  void connect(Color color, int from, Direction direction) {
    route_straight(program, color, {from, 0}, direction, 1);
    pe(from).bind_output(color, index_of(color));
    pe(neighbor({from, 0}, direction).x).bind_input(color, index_of(color));
  }

  // Calls `look` at the first pause of each engine.
  void at_pause(const std::function<void(Simulation&)>& look) const {
    program.check();
    on_each_engine([&](Engine engine) {
      const auto simulation = engine(program, {});
      simulation->advance();
      look(*simulation);
    });
  }
  void check_waits(const std::string& part) const {
    at_pause([&](Simulation& simulation) {
      const std::string waits = simulation.waits();
      CHECK_MESSAGE(waits.find(part) != std::string::npos, waits);
    });
  }

  Program program;
};

}  // namespace wsesim::testing
