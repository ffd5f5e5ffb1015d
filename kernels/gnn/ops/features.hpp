// How a PE stores a slice of the features of some vertices. The slice is cut into feature tiles, which follow
// one another in memory. Within each, the vertices follow one another.
#pragma once

#include <span>

#include "kernels/collectives/line.hpp"
#include "kernels/gnn/model/aggregation.hpp"
#include "sim/program.hpp"

namespace wsesim {

struct FeatureTiles {
  Items slice;      // The features that the PE has.
  int tile = 1;     // The width of every feature tile but the last.
  int granule = 1;  // Widths are padded to a multiple of this: 2 where f16 values share wavelets.

  // Part `index` of an even split of the features.
  static Items part(int features, int index, int parts) {
    return {static_cast<int>(std::int64_t{features} * index / parts),
            static_cast<int>(std::int64_t{features} * (index + 1) / parts)};
  }

  int count() const { return divide_up(slice.count(), tile); }
  Items features(int index) const {
    return slice.within({slice.first + index * tile, slice.first + (index + 1) * tile});
  }
  int width(int index) const { return padded(features(index).count()); }
  int total_width() const { return padded(slice.count()); }
  int padded(int width) const { return divide_up(width, granule) * granule; }

  // One feature tile of an array of `vertices` vectors, the first of which is item `first`.
  ItemArray view(Buffer buffer, int index, int vertices, int first = 0) const {
    return {buffer, width(index), first, index * tile * vertices};
  }
};

// Allocates x for the vertices, which must outlive the program, as must `work`.
Buffer allocate_x(PeBuilder& pe, const Aggregation& work, FeatureTiles tiles,
                  std::span<const std::uint32_t> vertices);

// What the sums of `rows` are multiplied by in the end, if anything. `work` and `rows` must outlive the
// program.
Buffer allocate_row_scales(PeBuilder& pe, const Aggregation& work, std::span<const std::uint32_t> rows);
// Multiplies the first items of `sums` by one scale each, in one operation.
Issue scale_rows(Pe& pe, const ItemArray& sums, Buffer scales);

// Copies a PE's outputs to their places in the whole of y.
void copy_y(const Aggregation& work, FeatureTiles tiles, std::span<const std::uint32_t> vertices,
            std::span<const float> stored, std::span<float> y);

}  // namespace wsesim
