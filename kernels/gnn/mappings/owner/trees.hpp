// The owner mapping's traffic, as the host prepares it. Each vector follows a tree from its PE, along x and
// then along y. It *stops* where it is used, turns or forks, and only there does a PE need a table for it.
#pragma once

#include "kernels/gnn/mappings/mapping.hpp"

namespace wsesim {

// The wavelet in front of each vector.
struct RelayHeader {
  static constexpr std::uint32_t kOnePass = 1U << 16;

  std::uint16_t stop = 0;   // Its number in the table of the PE where it next stops.
  int passes = 0;           // The PEs before that one. Each of them subtracts 1.
  bool is_partial = false;  // A helper's part of a hub's y, in place of an x.
  Direction direction = East;

  std::uint32_t word() const {
    return stop + passes * kOnePass + (is_partial ? 1U << 28 : 0) +
           (static_cast<std::uint32_t>(direction) << 29);
  }
  static RelayHeader of(std::uint32_t word) {
    return {static_cast<std::uint16_t>(word), static_cast<int>(word >> 16 & 0xfff), (word >> 28 & 1) != 0,
            static_cast<Direction>(word >> 29)};
  }
};

struct HubSplit {
  bool is_on = false;
  int degree = 256;
  int helpers = 8;
};

// What one PE holds. Its sums are those of its vertices, and then the partial ones that it makes as a helper.
struct OwnerTables {
  std::vector<std::uint32_t> vertices;  // Those with neighbours come first.
  int aggregating = 0;                  // How many those are.
  int partials = 0;

  EdgeList edges;                           // By stop. The source is always 0: the vector that has stopped.
  std::vector<std::uint32_t> headers;       // By stop, one for each branch that goes on.
  std::vector<std::uint16_t> starts{0, 0};  // Where each stop's edges and headers begin, and the ends.
  std::vector<std::uint16_t> roots;  // For each of its own vectors that is used: its slot and its stop.
  int x_stops = 0;
  int partial_stops = 0;

  std::array<std::int64_t, 4> wavelets_out{};  // By direction.
  std::int64_t wavelets_in = 0;
  std::int64_t wavelets_stored = 0;  // Of those, the ones that do not just pass through.
};

struct OwnerTrees {
  OwnerTrees(const MappingInput& input, HubSplit split);

  std::vector<OwnerTables> pes;
  int width;  // Of a vector, padded so that f16 values pair up.
  int hubs = 0;
};

}  // namespace wsesim
