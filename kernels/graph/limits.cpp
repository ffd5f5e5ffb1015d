#include "kernels/graph/limits.hpp"

#include "kernels/graph/graph.hpp"
#include "sim/core/computer.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

// The least that building the compressed rows and then using them takes.
constexpr std::uint64_t kBytesPerVertex = 24;
constexpr std::uint64_t kBytesPerEntry = 16;

std::string counted(std::uint64_t count) { return with_commas(static_cast<std::int64_t>(count)); }

void check_limit(std::string_view place, std::uint64_t count, std::uint64_t limit, std::string_view what) {
  if (count <= limit) return;
  throw InputError("{}: {} {} are past the limit of {}", place, counted(count), what, counted(limit));
}

}  // namespace

void check_graph_limits(std::string_view place, std::uint64_t vertices, std::uint64_t entries) {
  check_limit(place, vertices, kMaxVertices, "vertices");
  check_limit(place, entries, kMaxEntries, "entries");
}

void check_graph_size(std::string_view place, std::uint64_t vertices, std::uint64_t entries, int features) {
  check_graph_limits(place, vertices, entries);
  check_limit(place, vertices * features, kMaxFeatureValues,
              fmt::format("values ({} vertices x {} features)", counted(vertices), counted(features)));
  require_memory(
      static_cast<std::int64_t>(vertices * kBytesPerVertex + entries * kBytesPerEntry),
      fmt::format("{}: a graph of {} vertices and {} entries", place, counted(vertices), counted(entries)));
}

}  // namespace wsesim
