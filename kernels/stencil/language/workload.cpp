#include "kernels/stencil/language/workload.hpp"

#include <bit>

#include "sim/core/hash.hpp"

namespace wsesim::stencil {
namespace {

bool is_flop(const Node& node) { return node.right != kNoNode; }

}  // namespace

int Workload::copied_field(int field) const {
  if (fields[field].update == kNoNode) return -1;
  const Node& root = nodes[fields[field].update];
  return root.kind == Node::Kind::Read && root.offset == Triple{} ? root.field : -1;
}

std::int64_t Workload::updated_cells() const {
  std::int64_t cells = 0;
  for (int field = 0; field < std::ssize(fields); ++field) {
    if (copied_field(field) < 0) cells = std::max(cells, fields[field].updated.cells());
  }
  return cells;
}

Reach Workload::reach_into(int field) const {
  Reach reach;
  for (const Node& node : nodes) {
    if (node.kind == Node::Kind::Read && node.field == field) reach.include(node.offset);
  }
  return reach;
}

std::vector<Box> Workload::node_regions() const {
  std::vector<Box> regions(nodes.size());
  const auto need = [&](int node, const Box& cells) {
    if (node != kNoNode) regions[node] = hull(regions[node], cells);
  };
  for (const Field& field : fields) need(field.update, field.updated);
  for (std::size_t node = nodes.size(); node-- > 0;) {
    need(nodes[node].left, regions[node]);
    need(nodes[node].right, regions[node]);
  }
  return regions;
}

int Workload::flops_per_cell() const { return static_cast<int>(std::ranges::count_if(nodes, is_flop)); }

std::int64_t Workload::flops_per_step() const {
  const std::vector<Box> regions = node_regions();
  std::int64_t flops = 0;
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    if (is_flop(nodes[node])) flops += regions[node].cells();
  }
  return flops;
}

std::string Workload::hash() const {
  std::vector<std::uint64_t> of_node;
  for (const Node& node : nodes) {
    Hash digest;
    digest.add(static_cast<std::uint64_t>(node.kind)).add(std::bit_cast<std::uint64_t>(node.number));
    if (node.kind == Node::Kind::Read) digest.add(fields[node.field].name).add(node.offset);
    for (const int operand : {node.left, node.right}) digest.add(operand == kNoNode ? 0 : of_node[operand]);
    of_node.push_back(digest.value());
  }
  std::uint64_t of_updates = 0;  // A sum, so that their order does not matter.
  for (const Field& field : fields) {
    if (field.update == kNoNode) continue;
    Hash digest;
    digest.add(field.name).add(of_node[field.update]).add(field.updated.low).add(field.updated.high);
    of_updates += digest.value();
  }
  Hash all;
  all.add(grid).add(static_cast<std::uint64_t>(precision)).add(static_cast<std::uint64_t>(boundary));
  return all.add(of_updates).digits();
}

Workload Workload::transposed(Triple order) const {
  const auto reorder = [&](Triple& values) {
    values = {values[order[0]], values[order[1]], values[order[2]]};
  };
  Workload result = *this;
  reorder(result.grid);
  for (Node& node : result.nodes) reorder(node.offset);
  for (Field& field : result.fields) {
    reorder(field.updated.low);
    reorder(field.updated.high);
  }
  return result;
}

}  // namespace wsesim::stencil
