// The routes of one colour, made up as messages need them. A message is followed through the routers without
// regard to time, and each switch position that it finds still undefined is defined to suit it. Every router
// reads one input at a time, so a timed run delivers the same words to the same PEs.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "sim/program.hpp"
#include "tests/sim/systemc/dice.hpp"

namespace wsesim::testing {

using Words = std::vector<std::uint32_t>;

struct Message {
  Words words;  // One for each wavelet. Their values matter only to range filters.
  std::optional<Control> control;
  bool then_advance = false;
};

struct Delivery {
  Coord at;
  Words words;
};

class RandomRoutes {
 public:
  struct Style {
    double switches = 0;  // The share of routers that have one.
    double filters = 0;
    bool range_filters = false;
    int reach = 4;  // The most links that one message opens.
  };

  RandomRoutes(Dice& dice, const Machine& machine, Style style)
      : dice_(dice), machine_(machine), style_(style) {}

  const Style& style() const { return style_; }
  // The PEs on its routes that could send now.
  std::vector<Coord> senders() const;
  // What the message delivers. If it could not get through, or would reach a `busy` PE, nothing changes.
  std::optional<std::vector<Delivery>> send(Coord from, const Message& message,
                                            const std::vector<Coord>& busy);

  // Whether a PE that has received all of the last message knows that the colour has drained.
  bool drains_into(Coord at) const;
  // Gives the router a fresh routing from here on, and returns its index in what load() gives.
  int reroute(Coord at);

  // Routes the colour at one PE, if it is used there, and returns the reroutes.
  std::vector<Reroute> load(PeBuilder& pe, Color color, int input_queue, int output_queue);

 private:
  struct Lane {
    std::vector<Routing> routings;  // The last is in force.
    int planned_positions = 1;
    std::vector<int> all_planned;  // By routing.
    int position = 0;
    std::uint32_t count = 0;
    Directions retired_inputs;  // A wavelet that came early on one of these would find it not yet rerouted.

    bool is_defined() const { return position < std::ssize(routings.back().positions); }
    Route route() const { return routings.back().positions[position]; }
    bool accepts(Direction input) const {
      return is_defined() ? route().input == input : !retired_inputs.has(input);
    }
    void execute(Command command);
    Words filter(const Message& message);
  };

  struct Journey {
    std::map<std::size_t, Lane> lanes;  // As the message leaves them.
    std::vector<Delivery> deliveries;
    int links_left = 0;
  };

  void begin_routing(Lane& lane);
  bool visit(Journey& journey, Coord at, Direction input, Message message);
  Directions choose_outputs(Journey& journey, Coord at, Direction input);
  static Routing finished(Routing routing, int planned_positions);

  Dice& dice_;
  const Machine& machine_;
  Style style_;
  std::map<std::size_t, Lane> lanes_;  // By PE.
};

}  // namespace wsesim::testing
