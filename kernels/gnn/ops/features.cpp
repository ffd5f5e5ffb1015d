#include "kernels/gnn/ops/features.hpp"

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

template <class T>
Contents scale_contents(const Aggregation& work, std::span<const std::uint32_t> rows) {
  return Contents::generated<T>([&work, rows](Coord, std::span<T> stored) {
    for (std::size_t i = 0; i < rows.size(); ++i) stored[i] = T(static_cast<float>(work.row_scale(rows[i])));
  });
}

}  // namespace

Buffer allocate_x(PeBuilder& pe, const Aggregation& work, FeatureTiles tiles,
                  std::span<const std::uint32_t> vertices) {
  return pe.allocate("x", work.dtype, std::ssize(vertices) * tiles.total_width(),
                     work.dtype == Type::F16 ? x_contents<Half>(work, tiles, vertices)
                                             : x_contents<float>(work, tiles, vertices));
}

Buffer allocate_row_scales(PeBuilder& pe, const Aggregation& work, std::span<const std::uint32_t> rows) {
  if (work.aggregator != Aggregator::Mean || rows.empty()) return {};
  return pe.allocate(
      "coefficients", work.accumulate, std::ssize(rows),
      work.accumulate == Type::F16 ? scale_contents<Half>(work, rows) : scale_contents<float>(work, rows));
}

Issue scale_rows(Pe& pe, const ItemArray& sums, Buffer scales) {
  const Operand rows = sums[{sums.first, sums.first + scales.size}];
  return pe.multiply(rows, rows, scales.nested(0, {{sums.width, 0}, {scales.size, 1}}));
}

void copy_y(const Aggregation& work, FeatureTiles tiles, std::span<const std::uint32_t> vertices,
            std::span<const float> stored, std::span<float> y) {
  for_each_vector(tiles, vertices, [&](std::uint32_t vertex, Items features, std::size_t position) {
    std::ranges::copy(stored.subspan(position, features.count()),
                      &y[std::size_t{vertex} * work.features + features.first]);
  });
}

}  // namespace wsesim
