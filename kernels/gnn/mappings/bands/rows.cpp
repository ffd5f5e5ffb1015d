#include "kernels/gnn/mappings/bands/rows.hpp"

namespace wsesim::layers {
namespace {

std::vector<std::uint32_t> deal_trees(const Batch& batch, int height) {
  std::vector<std::uint32_t> rows(batch.vertex.size());
  for (std::uint32_t seed = 0; seed < batch.seeds(); ++seed)
    rows[seed] = std::uint64_t{seed} * height / batch.seeds();
  for (std::uint32_t node = 0; node < batch.within[batch.hops() - 1]; ++node) {
    for (const Batch::Edge edge : batch.edges_of(node)) rows[edge.source] = rows[node];
  }
  return rows;
}

}  // namespace

Rows::Rows(Batch batch, const Placement& placement, int height) : batch_(std::move(batch)), nodes_(height) {
  if (batch_.is_forest) {
    row_ = deal_trees(batch_, height);
  } else {
    for (const std::uint32_t vertex : batch_.vertex) row_.push_back(placement.pe[vertex]);
  }
  for (const std::uint32_t end : batch_.within) {
    for (auto node = static_cast<std::uint32_t>(slot_.size()); node < end; ++node) {
      slot_.push_back(nodes_[row_[node]].size());
      nodes_[row_[node]].push_back(node);
    }
    std::vector<int>& counts = counts_.emplace_back();
    for (const std::vector<std::uint32_t>& row : nodes_) counts.push_back(static_cast<int>(row.size()));
  }
}

}  // namespace wsesim::layers
