#include "kernels/gnn/features.hpp"

namespace wsesim {
namespace {

// Calls visit(vertex, features, position in the array).
void for_each_vector(FeatureTiles tiles, std::span<const std::uint32_t> vertices, auto&& visit) {
  std::size_t position = 0;
  for (int tile = 0; tile < tiles.count(); ++tile) {
    for (const std::uint32_t vertex : vertices) {
      visit(vertex, tiles.features(tile), position);
      position += tiles.width(tile);
    }
  }
}

template <class T>
Contents x_contents(const Aggregation& work, FeatureTiles tiles, std::span<const std::uint32_t> vertices) {
  return Contents::generated<T>([&work, tiles, vertices](Coord, std::span<T> stored) {
    std::vector<float> values;
    for_each_vector(tiles, vertices, [&](std::uint32_t vertex, Items features, std::size_t position) {
      values.resize(features.count());
      work.read_x(vertex, features.first, values);
      for (const float value : values) stored[position++] = T(value);
    });
  });
}

}  // namespace

Buffer allocate_x(PeBuilder& pe, const Aggregation& work, FeatureTiles tiles,
                  std::span<const std::uint32_t> vertices) {
  return pe.allocate("x", work.dtype, std::ssize(vertices) * tiles.total_width(),
                     work.dtype == Type::F16 ? x_contents<Half>(work, tiles, vertices)
                                             : x_contents<float>(work, tiles, vertices));
}

void copy_y(const Aggregation& work, FeatureTiles tiles, std::span<const std::uint32_t> vertices,
            std::span<const float> stored, std::span<float> y) {
  for_each_vector(tiles, vertices, [&](std::uint32_t vertex, Items features, std::size_t position) {
    std::ranges::copy(stored.subspan(position, features.count()),
                      &y[std::size_t{vertex} * work.features + features.first]);
  });
}

}  // namespace wsesim
