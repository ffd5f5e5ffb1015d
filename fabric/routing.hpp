// What one router does with one colour: its routes, the switch among them, and the filter on its ramp.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <vector>

#include "fabric/direction.hpp"

namespace wsesim {

struct Route {
  Direction input = Ramp;
  Directions outputs;
  friend auto operator<=>(const Route&, const Route&) = default;
};

enum class Command : std::uint8_t { Nothing, Advance, Reset };

// The commands of a control wavelet, for the routers on its way.
class Control {
 public:
  static constexpr int kMaxCommands = 8;

  constexpr Control() = default;
  Control(std::initializer_list<Command> commands) {
    for (const Command command : commands) append(command);
  }
  void append(Command command);
  constexpr Command first() const { return static_cast<Command>(commands_ & 3); }
  constexpr Control without_first() const {
    Control rest;
    rest.commands_ = commands_ >> 2;
    rest.count_ = count_ == 0 ? 0 : count_ - 1;
    return rest;
  }
  friend constexpr bool operator==(Control, Control) = default;

 private:
  std::uint16_t commands_ = 0;
  std::uint8_t count_ = 0;
};

// When a router removes the command that it has executed.
enum class PopMode : std::uint8_t { Never, Always, OnAdvance, OnAdvanceOrNothing };

struct Filter {
  enum class Kind : std::uint8_t { None, Counter, Range };

  Kind kind = Kind::None;
  bool counts_control = false;
  std::uint32_t period = 1;
  std::uint32_t passes = 0;
  std::uint32_t start = 0;
  std::uint16_t least = 0;
  std::uint16_t most = 0;

  // Passes the wavelets whose count is below `passes`. The count begins at `start` and wraps at `period`.
  static Filter counter(std::uint32_t period, std::uint32_t passes, std::uint32_t start = 0,
                        bool counts_control = false) {
    return {Kind::Counter, counts_control, period, passes, start};
  }
  // Passes the wavelets whose upper 16 bits are from `least` to `most`.
  static Filter range(std::uint16_t least, std::uint16_t most) {
    return {.kind = Kind::Range, .least = least, .most = most};
  }

  bool in_range(std::uint32_t word) const { return word >> 16 >= least && word >> 16 <= most; }
  friend auto operator<=>(const Filter&, const Filter&) = default;
};

struct Routing {
  static constexpr int kMaxPositions = 4;

  std::vector<Route> positions;
  int start = 0;
  bool ring = false;
  PopMode pop = PopMode::Never;
  Filter filter;

  int position_after(int position, Command command) const;
  // What the next router sees of a control wavelet.
  Control passed_on(Control control) const;

  Directions all_inputs() const;
  Directions all_outputs() const;
  friend auto operator<=>(const Routing&, const Routing&) = default;
};

}  // namespace wsesim
