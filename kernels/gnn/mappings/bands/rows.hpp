// A batch dealt to the rows of the mesh. A node stays in its row through all layers.
#pragma once

#include <algorithm>

#include "kernels/placement/placement.hpp"
#include "kernels/sampling/batch.hpp"

namespace wsesim::layers {

class Rows {
 public:
  // A node goes to the row of its vertex, and `placement` is on the rows. Trees are instead kept whole, and
  // dealt evenly.
  Rows(Batch batch, const Placement& placement, int height);

  const Batch& batch() const { return batch_; }
  int height() const { return static_cast<int>(nodes_.size()); }
  int row_of(std::uint32_t node) const { return static_cast<int>(row_[node]); }
  // A node's number in its row. Those nearer to the seeds come first.
  int slot_of(std::uint32_t node) const { return static_cast<int>(slot_[node]); }
  // A row's nodes within `hops` of a seed, by slot.
  std::span<const std::uint32_t> nodes(int row, int hops) const {
    return std::span(nodes_[row]).first(count(row, hops));
  }
  int count(int row, int hops) const { return counts_[hops][row]; }
  int most(int hops) const { return std::ranges::max(counts_[hops]); }

 private:
  Batch batch_;
  std::vector<std::uint32_t> row_;
  std::vector<std::uint32_t> slot_;
  std::vector<std::vector<std::uint32_t>> nodes_;
  std::vector<std::vector<int>> counts_;  // By hops, then by row.
};

}  // namespace wsesim::layers
