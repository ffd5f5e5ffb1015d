// Refuses a graph that is too large, from its sizes alone and so before anything of that size is allocated.
#pragma once

#include <cstdint>
#include <string_view>

namespace wsesim {

// Of vertices times features. It is about twice the f32 values that a whole wafer holds.
constexpr std::int64_t kMaxFeatureValues = 20'000'000'000;

// Past a limit is an InputError, and past the host's memory an EnvironmentError. Both start with `place`.
void check_graph_size(std::string_view place, std::uint64_t vertices, std::uint64_t entries,
                      int features = 1);

// Only the limits, for sizes that a file claims and may not have.
void check_graph_limits(std::string_view place, std::uint64_t vertices, std::uint64_t entries);

}  // namespace wsesim
