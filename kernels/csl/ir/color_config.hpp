// What CSL sets for one colour in one router, in the terms of its registers.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <vector>

#include "kernels/csl/syntax/source.hpp"
#include "sim/core/machine.hpp"

namespace wsesim::csl {

struct ColorConfig {
  // A route has a bit for each direction that it receives from, and above those one for each that it sends
  // to.
  static constexpr int kSendShift = 5;
  static constexpr std::uint16_t kReceiveBits = 0x1f;
  static constexpr std::uint16_t kSendBits = 0x3e0;
  static constexpr std::uint16_t kSendsNowhere = 0x400;  // For a later position with an empty .tx.
  enum Flag : std::uint16_t {
    kRing = 1 << 0,
    kTornDown = 1 << 1,
    kSwapsX = 1 << 2,
    kSwapsY = 1 << 3,
    kCountsData = 1 << 4,
    kCountsControl = 1 << 5,
    kFiltersControl = 1 << 6,
    kHasSecondLimit = 1 << 7,
  };
  enum FilterKind : std::uint16_t { kNoFilter, kCounter, kSparseCounter, kRange };

  // After the first, a position changes only the side that it names, and is invalid if it names neither.
  std::array<std::uint16_t, 4> positions{};
  std::uint16_t start = 0;
  std::uint16_t pop_mode = 0;  // As in PopMode.
  std::uint16_t flags = 0;
  std::uint16_t filter = kNoFilter;
  std::uint16_t first_count = 0;
  std::uint16_t limit = 0;
  std::uint16_t second_limit = 0;
  std::uint16_t most = 0;  // The last count or index that passes.
  std::uint16_t least = 0;

  bool has(Flag flag) const { return (flags & flag) != 0; }
  friend auto operator<=>(const ColorConfig&, const ColorConfig&) = default;
};

// The layout's configurations.
struct ColorPlan {
  std::vector<std::pair<ColorConfig, Position>> configs{1};  // The first stands for none.
  std::array<std::vector<std::uint32_t>, kMaxColors> of_pe;  // By colour; empty if no PE has it.
};

}  // namespace wsesim::csl
