// A PE that cannot hold all its sources gathers them a range at a time, and in each range a column waits
// for its slowest PE. In the order of their owners, the sources near a PE, and with them its entries, crowd
// into one range. So they can be dealt into rounds instead, each of which gives every PE an even part of its
// entries.
#pragma once

#include "kernels/gnn/mappings/grid/lines.hpp"

namespace wsesim {

constexpr int kMaxRounds = 32;
// For each stage a PE keeps four 16-bit counts: the items before its own, its own, and those after, and
// where its own begin in x.
constexpr int kStageBytes = 8;

// What a round can hold, for a PE that has `items` sources in all.
inline int round_range(int items, int tiers, int rounds) { return divide_up(items, rounds) + tiers - 1; }

// The round of each source. `readers` is the transposed graph, and `order` that of the sources, still in one
// round.
std::vector<std::uint8_t> even_rounds(const Graph& readers, const Placement& scaled, const LineOrder& order,
                                      int rounds);

}  // namespace wsesim
