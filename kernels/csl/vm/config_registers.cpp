#include "kernels/csl/vm/config_registers.hpp"

#include <bit>

#include "kernels/csl/ir/descriptor.hpp"

namespace wsesim::csl {
namespace {

using Words = std::array<std::uint16_t, sizeof(ColorConfig) / 2>;
constexpr std::array<Direction, kPorts> kByBit{West, East, South, North, Ramp};
constexpr int kShift = ColorConfig::kSendShift;

namespace wse2 {
using Outputs = BitField<0, 5>;
using Inputs = BitField<5, 5>;
using SwapsY = BitField<10, 1>;
using SwapsX = BitField<11, 1>;
using Pop = BitField<12, 2>;
using TornDown = BitField<14, 1>;
// A switch has four bits for each later position: a direction or kInvalid, and above that whether it
// receives.
constexpr int kInvalid = 5;
constexpr int kReceives = 8;
using Ring = BitField<12, 1>;
using Present = BitField<13, 2>;
}  // namespace wse2

void set_flag(ColorConfig& config, ColorConfig::Flag flag, int is_set) {
  config.flags = static_cast<std::uint16_t>(is_set != 0 ? config.flags | flag : config.flags & ~flag);
}

Directions directions_of(unsigned bits) {
  Directions directions;
  for (int bit = 0; bit < kPorts; ++bit) {
    if ((bits >> bit & 1) != 0) directions |= kByBit[bit];
  }
  return directions;
}

Filter filter_of(const ColorConfig& config) {
  if (config.filter == ColorConfig::kNoFilter) return {};
  if (config.filter == ColorConfig::kRange) return Filter::range(config.least, config.most);
  Filter filter = Filter::counter(config.limit + 1U, config.most + 1U, config.first_count,
                                  config.has(ColorConfig::kCountsControl));
  filter.counts_data = config.has(ColorConfig::kCountsData);
  filter.only_control = config.has(ColorConfig::kFiltersControl);
  if (config.filter == ColorConfig::kSparseCounter) filter.kind = Filter::Kind::Sparse;
  if (config.has(ColorConfig::kHasSecondLimit)) filter.second_period = config.second_limit + 1U;
  return filter;
}

}  // namespace

ConfigRegister ConfigRegister::at(int address, Arch arch) {
  struct Range {
    int first;
    int count;
    Kind kind;
    std::optional<Arch> only_on;
  };
  constexpr int kFirstColorWord = 0x6000;
  constexpr std::array<Range, 10> kRanges{{
      {0x6200, 16, Kind::InputColor},
      {0x6210, 16, Kind::OutputColor},
      {0x6220, 2, Kind::QueueStatus},
      {0x6222, 2, Kind::Flushed},
      {0x6224, 2, Kind::TornDown},
      {kFirstTaskPriority, signal::kFirstNamedTask, Kind::TaskPriority},
      {0x7b80, 8, Kind::Wse3OutputQueue, Arch::Wse3},
      {0x7f20, 24, Kind::Wse2Color, Arch::Wse2},
      {0x7f40, 24, Kind::Wse2Switch, Arch::Wse2},
      {0x7f58, 8, Kind::Wse2InputQueue, Arch::Wse2},
  }};
  constexpr int kStride = 32;
  if (const int offset = address - kFirstColorWord;
      offset >= 0 && offset < kStride * static_cast<int>(Words().size()))
    return {Kind::ColorWord, offset % kStride, offset / kStride};
  for (const auto& [first, count, kind, only_on] : kRanges) {
    if (address >= first && address < first + count && only_on.value_or(arch) == arch)
      return {kind, address - first};
  }
  return {};
}

bool ConfigRegister::restarts_filter() const {
  return kind == Kind::ColorWord && word == offsetof(ColorConfig, first_count) / 2;
}

std::uint16_t ConfigRegister::read(const ColorConfig& config) const {
  using namespace wse2;
  if (kind == Kind::ColorWord) return std::bit_cast<Words>(config)[word];
  if (kind == Kind::Wse2Color) {
    return Outputs::with(config.positions[0] >> kShift) | Inputs::with(config.positions[0]) |
           SwapsY::with(config.has(ColorConfig::kSwapsY)) | SwapsX::with(config.has(ColorConfig::kSwapsX)) |
           Pop::with(config.pop_mode) | TornDown::with(config.has(ColorConfig::kTornDown));
  }
  std::uint64_t value = Ring::with(config.has(ColorConfig::kRing)) | Present::with(config.start);
  for (int position = 1; position < 4; ++position) {
    const unsigned route = config.positions[position] & ~ColorConfig::kSendsNowhere;
    const int bit = std::countr_zero(route);
    // An invalid position keeps its side, which programs rely on. It is taken to be the receiving one.
    value |= static_cast<unsigned>(route == 0     ? kInvalid | kReceives
                                   : bit < kShift ? bit | kReceives
                                                  : bit - kShift)
             << 4 * (position - 1);
  }
  return static_cast<std::uint16_t>(value);
}

void ConfigRegister::write(ColorConfig& config, std::uint16_t value) const {
  using namespace wse2;
  if (kind == Kind::ColorWord) {
    auto words = std::bit_cast<Words>(config);
    words[word] = value;
    config = std::bit_cast<ColorConfig>(words);
  } else if (kind == Kind::Wse2Color) {
    config.positions[0] = static_cast<std::uint16_t>(Outputs::of(value) << kShift | Inputs::of(value));
    config.pop_mode = static_cast<std::uint16_t>(Pop::of(value));
    set_flag(config, ColorConfig::kSwapsY, SwapsY::of(value));
    set_flag(config, ColorConfig::kSwapsX, SwapsX::of(value));
    set_flag(config, ColorConfig::kTornDown, TornDown::of(value));
  } else {
    const std::uint16_t before = read(config);
    for (int position = 1; position < 4; ++position) {
      const int field = value >> 4 * (position - 1) & 15;
      const int direction = field & ~kReceives;
      if (field == (before >> 4 * (position - 1) & 15)) continue;
      config.positions[position] = static_cast<std::uint16_t>(
          direction >= kInvalid ? 0 : 1 << (direction + (field == direction ? kShift : 0)));
    }
    set_flag(config, ColorConfig::kRing, Ring::of(value));
    config.start = static_cast<std::uint16_t>(Present::of(value));
  }
}

Routing routing_of(const ColorConfig& config) {
  Routing routing{.ring = config.has(ColorConfig::kRing),
                  .pop = static_cast<PopMode>(config.pop_mode & 3),
                  .filter = filter_of(config),
                  .torn_down = config.has(ColorConfig::kTornDown),
                  .swaps_x = config.has(ColorConfig::kSwapsX),
                  .swaps_y = config.has(ColorConfig::kSwapsY)};
  Route route{Nowhere, {}};
  for (std::size_t position = 0; position < config.positions.size(); ++position) {
    const unsigned bits = config.positions[position];
    if (position > 0 && bits == 0) continue;
    if (const unsigned inputs = bits & ColorConfig::kReceiveBits; inputs != 0) {
      route.input = kByBit[std::countr_zero(inputs)];
      route.other_inputs = directions_of(inputs).without(route.input);
    }
    if (bits >> kShift != 0) route.outputs = directions_of(bits >> kShift);
    if (position <= config.start) routing.start = static_cast<int>(routing.positions.size());
    routing.positions.push_back(route);
  }
  return routing;
}

void update_from(const Routing& present, ColorConfig& config) {
  set_flag(config, ColorConfig::kTornDown, present.torn_down ? 1 : 0);
  config.start = 0;
  for (int valid = 0, position = 1; valid < present.start && position < 4; ++position) {
    if (config.positions[position] == 0) continue;
    ++valid;
    config.start = static_cast<std::uint16_t>(position);
  }
}

}  // namespace wsesim::csl
