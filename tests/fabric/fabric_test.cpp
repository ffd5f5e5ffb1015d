#include "fabric/fabric.hpp"

#include "sim/core/error.hpp"
#include "tests/support/errors.hpp"

namespace wsesim::testing {
namespace {

using enum Command;
constexpr Color kColor{3};

Routing fixed(Direction input, Directions outputs) { return {{{input, outputs}}}; }

void check_refused(const Routing& routing, const std::string& reason,
                   const FabricDescription& description = {}) {
  check_error<ProgramError>([&] { Fabric({2, 1}, description).set({0, 0}, kColor, routing); },
                            {"PE (0, 0), colour 3", reason});
}

TEST_CASE("a switch stops at its last position, or goes round in ring mode, and resets to position 0") {
  Routing routing{{{West, Ramp}, {Ramp, East}, {West, East}}, 1};
  CHECK(routing.position_after(1, Advance) == 2);
  CHECK(routing.position_after(2, Advance) == 2);
  CHECK(routing.position_after(2, Nothing) == 2);
  CHECK(routing.position_after(2, Reset) == 0);
  routing.ring = true;
  CHECK(routing.position_after(2, Advance) == 0);
}

TEST_CASE("the pop mode decides which command the next router sees") {
  const auto pops = [](PopMode mode, Command first) {
    return Routing{.positions = {{}, {}}, .pop = mode}.passed_on({first, Advance}, 0) == Control{Advance};
  };
  for (const Command command : {Nothing, Advance, Reset}) {
    CHECK(!pops(PopMode::Never, command));
    CHECK(pops(PopMode::Always, command));
    CHECK(pops(PopMode::OnAdvance, command) == (command == Advance));
    CHECK(pops(PopMode::OnAdvanceOrNothing, command) == (command != Reset));
  }
  CHECK(Control{Reset}.without_first().first() == Nothing);
}

TEST_CASE("an advance that does not move the switch is not popped as one") {
  const Control control{Advance, Reset};
  for (const PopMode mode : {PopMode::OnAdvance, PopMode::OnAdvanceOrNothing}) {
    CHECK(Routing{.positions = {{}, {}}, .pop = mode}.passed_on(control, 1) == control);
    CHECK(Routing{.positions = {{}, {}}, .ring = true, .pop = mode}.passed_on(control, 1) == Control{Reset});
  }
}

TEST_CASE("a control wavelet has the bits of the machine's, and one with data keeps it when popped") {
  CHECK(Control{Teardown}.word() == 0x09df9249);
  CHECK(Control{Teardown}.without_first().word() == 0x091f9249);
  CHECK(Control{Nothing, Nothing, Advance, Reset}.word() == (0x091f9249 | 1 << 28 | 2 << 1));
  CHECK(Control::from_word(0x8b009249).without_first().first() == Advance);
  const std::array<int, 8> flag_bits{24, 27, 0, 3, 6, 9, 12, 15};
  for (int place = 0; place < 8; ++place) {
    Control control = Control::from_word(1U << flag_bits[place]);
    for (int router = 0; router < 8; ++router, control = control.without_first())
      CHECK(control.is_hidden() == (router == place));
  }
  const Control single = Control::single(Advance, false, 40, 0xbeef);
  CHECK(single.without_first() == Control::single(Nothing, false, 40, 0xbeef));
  CHECK(single.task_id() == 40);
  CHECK(!single.is_hidden());
}

TEST_CASE("a sparse counter filters for its two periods, and then passes everything") {
  const Filter filter{.kind = Filter::Kind::Sparse, .period = 3, .passes = 1, .second_period = 2};
  std::string passed;
  for (std::uint32_t count = 0; passed.size() < 8; count = filter.count_after(count, 1))
    passed += filter.passes_at(count, false) ? 'x' : '.';
  CHECK(passed == "x..x.xxx");
}

TEST_CASE("a control wavelet holds eight commands") {
  Control control{Nothing, Nothing, Nothing, Nothing, Nothing, Nothing, Nothing, Reset};
  check_error<ProgramError>([&] { control.append(Advance); }, {"at most 8 commands"});
  for (int router = 0; router < 7; ++router) control = control.without_first();
  CHECK(control.first() == Reset);
}

TEST_CASE("a range filter reads the upper half of a word, and includes both bounds") {
  const Filter filter = Filter::range(2, 3);
  CHECK(!filter.in_range(0x1ffff));
  CHECK(filter.in_range(0x20000));
  CHECK(filter.in_range(0x3ffff));
  CHECK(!filter.in_range(0x40000));
}

TEST_CASE("a routing that no router can hold is refused with its PE and colour") {
  check_refused(fixed(Ramp, West), "leaves the mesh to the west");
  check_refused({}, "1 to 4 positions");
  check_refused({std::vector<Route>(5)}, "1 to 4 positions");
  check_refused({{{Ramp, East}}, 1}, "starting position does not exist");
  check_refused({.positions = {{Ramp, Ramp}}, .filter = Filter::counter(4, 1, 4)}, "start below its period");
}

TEST_CASE("a switch is held to what the generation allows") {
  const Routing both{{{Ramp, East}, {East, Ramp}}};
  check_refused(both, "not both", {.switch_changes_both = false});
  check_error<FitError>([&] { Fabric({2, 1}, {.switch_colors = {0, 1}}).set({0, 0}, kColor, both); },
                        {"has no switch"});
  CHECK_NOTHROW(Fabric({2, 1}, {.switch_colors = {3}}).set({0, 0}, kColor, both));
}

TEST_CASE("a colour beyond the machine's says how many would fit") {
  check_error<FitError>([] { Fabric({1, 1}, {}).set({0, 0}, Color{24}, fixed(Ramp, Ramp)); },
                        {"colour 24", "machine.fabric.colors: 25"});
}

TEST_CASE("a colour is routed once at a router, and before any reroute") {
  Fabric fabric({2, 1}, {});
  check_error<ProgramError>([&] { fabric.allow_reroute({0, 0}, kColor, fixed(Ramp, East)); },
                            {"first route"});
  fabric.set({1, 0}, kColor, fixed(West, Ramp));
  check_error<ProgramError>([&] { fabric.set({1, 0}, kColor, fixed(Ramp, Ramp)); },
                            {"(1, 0)", "routed twice"});
}

TEST_CASE("a route must meet an input, if only after a reroute") {
  Fabric fabric({2, 1}, {});
  fabric.set({0, 0}, kColor, fixed(Ramp, East));
  fabric.set({1, 0}, kColor, fixed(Ramp, Ramp));
  check_error<ProgramError>([&] { check_routes(fabric); },
                            {"PE (0, 0)", "PE (1, 0) has no input from the west"});
  fabric.allow_reroute({1, 0}, kColor, fixed(West, Ramp));
  CHECK_NOTHROW(check_routes(fabric));
}

TEST_CASE("a route that goes round in a loop is refused") {
  Fabric fabric({2, 2}, {});
  fabric.set({0, 0}, kColor, fixed(South, East));
  fabric.set({1, 0}, kColor, fixed(West, South));
  fabric.set({1, 1}, kColor, fixed(North, West));
  fabric.set({0, 1}, kColor, fixed(East, North));
  check_error<ProgramError>([&] { check_routes(fabric); }, {"colour 3", "loop"});
}

TEST_CASE("too many filters in a router say how many would fit") {
  Fabric fabric({1, 1}, {.filters = 1});
  const Routing filtered{.positions = {{Ramp, Ramp}}, .filter = Filter::range(0, 1)};
  fabric.set({0, 0}, Color{0}, filtered);
  CHECK_NOTHROW(check_routes(fabric));
  fabric.set({0, 0}, Color{1}, filtered);
  check_error<FitError>([&] { check_routes(fabric); }, {"needs 2 filters", "machine.fabric.filters: 2"});
}

}  // namespace
}  // namespace wsesim::testing
