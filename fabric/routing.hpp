// What one router does with one colour: its routes, the switch among them, and the filter on its ramp.
#pragma once

#include <cstdint>
#include <vector>

#include "fabric/control.hpp"
#include "fabric/direction.hpp"

namespace wsesim {

struct Route {
  Direction input = Ramp;
  Directions outputs;
  Directions other_inputs;  // Only one of all inputs may have a wavelet ready at a time.

  Directions inputs() const { return (input | other_inputs).without(Nowhere); }
  friend auto operator<=>(const Route&, const Route&) = default;
};

// When a router removes the command that it has executed.
enum class PopMode : std::uint8_t { Never, Always, OnAdvance, OnAdvanceOrNothing };

struct Filter {
  enum class Kind : std::uint8_t { None, Counter, Range, Sparse };

  Kind kind = Kind::None;
  bool counts_control = false;
  std::uint32_t period = 1;
  std::uint32_t passes = 0;
  std::uint32_t start = 0;
  std::uint16_t least = 0;
  std::uint16_t most = 0;
  bool counts_data = true;
  bool only_control = false;  // Of a counter: it passes only control wavelets, at the count `passes` - 1.
  // A sparse counter runs through `period`, then through this if it is not 0, and then passes everything.
  std::uint32_t second_period = 0;

  // Passes the wavelets whose count is below `passes`. The count begins at `start` and wraps at `period`.
  static Filter counter(std::uint32_t period, std::uint32_t passes, std::uint32_t start = 0,
                        bool counts_control = false) {
    return {Kind::Counter, counts_control, period, passes, start};
  }
  // Passes the wavelets whose upper 16 bits are from `least` to `most`.
  static Filter range(std::uint16_t least, std::uint16_t most) {
    return {.kind = Kind::Range, .least = least, .most = most};
  }

  bool is_counter() const { return kind == Kind::Counter || kind == Kind::Sparse; }
  bool counts(bool is_control) const { return is_counter() && (is_control ? counts_control : counts_data); }
  // These two are for counters. A sparse one counts on through its second period.
  bool passes_at(std::uint32_t count, bool is_control) const;
  std::uint32_t count_after(std::uint32_t count, std::uint32_t wavelets) const;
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
  bool torn_down = false;  // Nothing leaves the router on this colour.
  // The colour hears its partner's wavelets instead of its own: from east and west, from north and south, and
  // with both also from the ramp. These are fixed at load.
  bool swaps_x = false;
  bool swaps_y = false;

  int position_after(int position, Command command) const;
  // What the next router sees of a control wavelet that meets the switch at `position`.
  Control passed_on(Control control, int position) const;

  Directions all_inputs() const;
  Directions all_outputs() const;
  Directions swapped_inputs() const;
  friend auto operator<=>(const Routing&, const Routing&) = default;
};

}  // namespace wsesim
