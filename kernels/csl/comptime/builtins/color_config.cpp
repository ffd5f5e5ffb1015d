// Reads the struct that configures a colour: its routes, switches, filter and teardown.
#include "kernels/csl/comptime/builtins/builtin.hpp"

namespace wsesim::csl {
namespace {

constexpr int kLargestWord = 0xffff;
constexpr int kAllRouteBits = ColorConfig::kReceiveBits | ColorConfig::kSendBits;

int direction_bits(Evaluator& e, const Value* directions) {
  if (directions == nullptr) return 0;
  if (!directions->parts) return 1 << static_cast<int>(e.coerce(*directions, e.types.direction).bits);
  int bits = 0;
  for (const Value& direction : directions->parts.stored()) bits |= direction_bits(e, &direction);
  return bits;
}

std::uint16_t route_bits(Evaluator& e, Settings& route) {
  return static_cast<std::uint16_t>(direction_bits(e, route.take("rx")) | direction_bits(e, route.take("tx"))
                                                                              << ColorConfig::kSendShift);
}

void read_switches(Evaluator& e, Settings& switches, ColorConfig& config) {
  for (std::size_t index = 1; const char* name : {"pos1", "pos2", "pos3"}) {
    std::uint16_t& bits = config.positions[index++];
    const Value* position = switches.take(name);
    if (position == nullptr) continue;
    if (position->type->is_integer()) {
      bits = static_cast<std::uint16_t>(e.integer_of(*position, 0, kAllRouteBits, name));
    } else {
      Settings route(e, *position, name);
      bits = route_bits(e, route);
      if (route.take("tx") != nullptr && (bits & ColorConfig::kSendBits) == 0)
        bits |= ColorConfig::kSendsNowhere;
      if (route.flag("invalid")) bits = 0;
      route.finish();
    }
  }
  config.start = static_cast<std::uint16_t>(switches.integer("current_switch_pos", 0, 3, config.start));
  if (switches.flag("ring_mode")) config.flags |= ColorConfig::kRing;
  const int pop =
      switches.choice("pop_mode", {"no_pop", "always_pop", "pop_on_advance", "pop_on_advance_nop"});
  if (pop >= 0) config.pop_mode = static_cast<std::uint16_t>(pop);
}

void read_filter(Evaluator& e, Settings& filter, ColorConfig& config) {
  const auto word = [&](const char* name, int otherwise = 0) {
    return static_cast<std::uint16_t>(filter.integer(name, 0, kLargestWord, otherwise));
  };
  config.filter =
      static_cast<std::uint16_t>(filter.choice("kind", {"counter", "sparse_counter", "range"}) + 1);
  if (config.filter == ColorConfig::kNoFilter) return;
  filter.take("fast_mode");  // Undocumented, and without effect on what passes.
  if (config.filter == ColorConfig::kRange) {
    config.least = word("min_idx");
    config.most = word("max_idx");
    return;
  }
  if (filter.flag("count_data")) config.flags |= ColorConfig::kCountsData;
  if (filter.flag("count_control")) config.flags |= ColorConfig::kCountsControl;
  config.first_count = word("init_counter");
  config.limit = word("limit1");
  config.most = word("max_counter");
  if (config.filter == ColorConfig::kCounter) {
    if (filter.flag("filter_control")) config.flags |= ColorConfig::kFiltersControl;
  } else if (const Value* limit = filter.take("limit2")) {
    config.second_limit = static_cast<std::uint16_t>(e.integer_of(*limit, 0, kLargestWord, "limit2"));
    config.flags |= ColorConfig::kHasSecondLimit;
  }
}

}  // namespace

int routable_color(Evaluator& e, const Value& color) {
  const Value number = color.type == e.types.color ? color.retyped(e.types.u16) : color;
  e.expect(color, number.type->is_integer(), "a colour");
  return static_cast<int>(
      e.integer_of(number, 0, e.workspace.machine.fabric.colors - 1, "a routable colour"));
}

ColorConfig color_config_of(Evaluator& e, const Value& given) {
  ColorConfig config;
  Settings settings(e, given, "a colour");
  const Value* routes = settings.take("routes");
  if (routes == nullptr) e.fail("a colour's configuration needs .routes");
  if (routes->type->is_integer()) {
    config.positions[0] = static_cast<std::uint16_t>(e.integer_of(*routes, 0, kAllRouteBits, "routes"));
  } else {
    Settings route(e, *routes, "routes");
    config.positions[0] = route_bits(e, route);
    if (route.flag("color_swap_x")) config.flags |= ColorConfig::kSwapsX;
    if (route.flag("color_swap_y")) config.flags |= ColorConfig::kSwapsY;
    read_switches(e, route, config);  // Early dialects have them here.
    route.finish();
  }
  for (const auto& [name, read] :
       {std::pair("switches", &read_switches), std::pair("filter", &read_filter)}) {
    if (const Value* part = settings.take(name)) {
      Settings fields(e, *part, name);
      read(e, fields, config);
      fields.finish();
    }
  }
  if (settings.flag("teardown")) config.flags |= ColorConfig::kTornDown;
  settings.finish();
  return config;
}

}  // namespace wsesim::csl
