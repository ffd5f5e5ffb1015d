#include "kernels/stencil/language/workload.hpp"

#include <bit>

#include "sim/core/hash.hpp"

namespace wsesim::stencil {
namespace {

// A sum over its outputs, so that their order does not matter.
std::uint64_t hash_of(const Workload& work, const Stage& stage) {
  std::vector<std::uint64_t> of_node;
  for (const Node& node : stage.nodes) {
    Hash digest;
    digest.add(static_cast<std::uint64_t>(node.kind)).add(std::bit_cast<std::uint64_t>(node.number));
    if (node.kind == Node::Kind::Read) digest.add(work.fields[node.index].name).add(node.offset);
    if (node.kind == Node::Kind::Scalar) digest.add(node.index);
    for (const int operand : {node.left, node.right}) digest.add(operand == kNoNode ? 0 : of_node[operand]);
    if (node.test != kNoNode) digest.add(of_node[node.test]);
    of_node.push_back(digest.value());
  }
  std::uint64_t sum = 0;
  for (const auto& [target, root, cells] : stage.outputs) {
    Hash digest;
    digest.add(stage.kind == Stage::Kind::Update ? work.fields[target].name : std::to_string(target));
    sum += digest.add(of_node[root]).add(cells.low).add(cells.high).value();
  }
  return sum;
}

bool counts_as_flop(const Node& node) { return node.is_flop() && !node.is_repeat; }

}  // namespace

std::optional<int> reached(int position, int length, Boundary boundary) {
  if (position >= 0 && position < length) return position;
  if (boundary == Boundary::Periodic) return wrapped(position, length);
  if (boundary != Boundary::Mirror) return std::nullopt;
  const int in_both_ways = wrapped(position, 2 * length);
  return std::min(in_both_ways, 2 * length - 1 - in_both_ways);
}

const Output* Stage::update_of(int field) const {
  const auto found = std::ranges::find(outputs, field, &Output::target);
  return kind == Kind::Update && found != outputs.end() ? &*found : nullptr;
}

int Stage::copied_field(const Output& output) const {
  const Node& root = nodes[output.root];
  return root.kind == Node::Kind::Read && root.offset == Triple{} ? root.index : -1;
}

bool Stage::reads(int field) const {
  return std::ranges::any_of(
      nodes, [&](const Node& node) { return node.kind == Node::Kind::Read && node.index == field; });
}

Reach Stage::reach_into(int field) const {
  Reach reach;
  for (const Node& node : nodes) {
    if (node.kind == Node::Kind::Read && node.index == field) reach.include(node.offset);
  }
  return reach;
}

std::vector<Box> Stage::node_regions() const {
  std::vector<Box> regions(nodes.size());
  for (const Output& output : outputs) regions[output.root] = hull(regions[output.root], output.cells);
  for (std::size_t node = nodes.size(); node-- > 0;) {
    for (const int operand : nodes[node].operands()) {
      if (operand != kNoNode) regions[operand] = hull(regions[operand], regions[node]);
    }
  }
  return regions;
}

bool Workload::is_changed_by(const Stage& stage, int field) const {
  if (stage.kind == Stage::Kind::Points) return std::ranges::count(sources, field, &Point::field) > 0;
  return stage.update_of(field) != nullptr;
}

bool Workload::is_input(int field) const {
  return std::ranges::none_of(stages, [&](const Stage& stage) { return is_changed_by(stage, field); });
}

bool Workload::wraps(int axis) const {
  return std::ranges::any_of(
      fields, [&](const Field& field) { return field.boundaries[axis] == Boundary::Periodic; });
}

std::int64_t Workload::updated_cells() const {
  std::int64_t cells = 0;
  for (const Stage& stage : stages) {
    for (const Output& output : stage.outputs) {
      if (stage.copied_field(output) < 0) cells = std::max(cells, output.cells.cells());
    }
  }
  return cells;
}

int Workload::flops_per_cell() const {
  std::int64_t flops = 0;
  for (const Stage& stage : stages)
    flops += stage.sweeps() ? std::ranges::count_if(stage.nodes, counts_as_flop) : 0;
  return static_cast<int>(flops);
}

std::int64_t Workload::flops_per_step() const {
  std::int64_t flops = 0;
  for (const Stage& stage : stages) {
    const std::vector<Box> regions = stage.node_regions();
    for (std::size_t node = 0; node < regions.size(); ++node) {
      if (counts_as_flop(stage.nodes[node])) flops += regions[node].cells();
    }
  }
  return flops;
}

std::string Workload::hash() const {
  const Boundary usual = fields.front().boundaries[0];
  Hash all;
  all.add(grid).add(static_cast<std::uint64_t>(precision)).add(static_cast<std::uint64_t>(usual));
  for (const Stage& stage : stages) all.add(hash_of(*this, stage));
  for (const Field& field : fields) {
    for (int axis = 0; axis < dimensions; ++axis) {
      const Boundary boundary = field.boundaries[axis];
      if (boundary != usual) all.add(field.name).add(axis).add(static_cast<std::uint64_t>(boundary));
    }
    if (field.along) all.add(field.name).add(*field.along);
  }
  return all.digits();
}

Workload Workload::transposed(Triple order) const {
  const auto reorder = [&](auto& values) { values = {values[order[0]], values[order[1]], values[order[2]]}; };
  Workload result = *this;
  reorder(result.grid);
  for (Field& field : result.fields) {
    reorder(field.boundaries);
    if (field.along) field.along = std::ranges::find(order, *field.along) - order.begin();
  }
  for (Stage& stage : result.stages) {
    for (Node& node : stage.nodes) reorder(node.offset);
    for (Output& output : stage.outputs) {
      reorder(output.cells.low);
      reorder(output.cells.high);
    }
  }
  for (auto* points : {&result.sources, &result.receivers}) {
    for (Point& point : *points) reorder(point.at);
  }
  return result;
}

}  // namespace wsesim::stencil
