#include "kernels/stencil/language/least_operations.hpp"

#include <cmath>
#include <map>
#include <optional>
#include <set>

#include "sim/core/hash.hpp"
#include "sim/core/random.hpp"

namespace wsesim::stencil {
namespace {

using Kind = Node::Kind;
using Read = std::pair<int, Triple>;  // A field and an offset.

// Each node's value, where the reads have arbitrary ones.
std::vector<double> sample_values(const Workload& work) {
  std::vector<double> values;
  for (const Node& node : work.nodes) {
    const double a = node.left == kNoNode ? 0 : values[node.left];
    const double b = node.right == kNoNode ? 0 : values[node.right];
    const double read = 2 + Random(node.field).noise_at(Hash().add(node.offset).value());
    values.push_back(
        std::array{node.number, read, -a, a + b, a - b, a * b, a / b}[static_cast<int>(node.kind)]);
  }
  return values;
}

// How many reads an update really depends on: those by which its derivative is not zero.
int reads_that_matter(const Workload& work, const std::vector<double>& values, int root) {
  std::vector<double> slopes(root + 1);
  std::vector<double> magnitudes(root +
                                 1);  // Of the terms of each slope, to tell a cancellation from rounding.
  slopes[root] = magnitudes[root] = 1;
  std::map<Read, std::pair<double, double>> by_read;
  for (int index = root; index >= 0; --index) {
    const Node& node = work.nodes[index];
    const auto pass_on = [&](double& slope, double& magnitude, double factor) {
      slope += factor * slopes[index];
      magnitude += std::abs(factor) * magnitudes[index];
    };
    const auto to = [&](int operand, double factor) {
      pass_on(slopes[operand], magnitudes[operand], factor);
    };
    if (node.kind == Kind::Read) {
      auto& [slope, magnitude] = by_read[{node.field, node.offset}];
      pass_on(slope, magnitude, 1);
    } else if (node.kind == Kind::Negate) {
      to(node.left, -1);
    } else if (node.kind == Kind::Add || node.kind == Kind::Subtract) {
      to(node.left, 1);
      to(node.right, node.kind == Kind::Add ? 1 : -1);
    } else if (node.kind != Kind::Number) {
      const double right = values[node.right];
      to(node.left, node.kind == Kind::Multiply ? right : 1 / right);
      to(node.right, node.kind == Kind::Multiply ? values[node.left] : -values[index] / right);
    }
  }
  return static_cast<int>(std::ranges::count_if(
      by_read, [](const auto& read) { return std::abs(read.second.first) > 1e-9 * read.second.second; }));
}

// The operations on two values that are no numbers, where those that differ only by a shift count once.
int operations_apart_from_shifts(const Workload& work) {
  struct Shape {
    std::uint64_t hash = 0;
    std::optional<Triple> anchor;  // The offset of its first read.
  };
  std::vector<Shape> shapes;
  std::set<std::uint64_t> operations;
  for (const Node& node : work.nodes) {
    const Shape a = node.left == kNoNode ? Shape{} : shapes[node.left];
    const Shape b = node.right == kNoNode ? Shape{} : shapes[node.right];
    Triple gap{};
    for (int axis = 0; axis < kAxes && a.anchor && b.anchor; ++axis)
      gap[axis] = (*b.anchor)[axis] - (*a.anchor)[axis];
    Hash hash;
    hash.add(static_cast<std::uint64_t>(node.kind)).add(node.field).add(a.hash).add(b.hash).add(gap);
    shapes.push_back({hash.value(), node.kind == Kind::Read ? node.offset : a.anchor ? a.anchor : b.anchor});
    if (a.anchor && b.anchor) operations.insert(hash.value());
  }
  return static_cast<int>(operations.size());
}

}  // namespace

// Only the cells whose reads all lie within the grid count, since the others may have fewer terms.
std::int64_t least_operations(const Workload& work) {
  const std::vector<double> values = sample_values(work);
  const int most = operations_apart_from_shifts(work);
  Reach reach;
  for (const Node& node : work.nodes) reach.include(node.offset);
  std::int64_t operations = 0;
  for (const Field& field : work.fields) {
    if (field.update == kNoNode) continue;
    const std::int64_t cells = intersection(field.updated, reach.within(work.whole())).cells();
    operations =
        std::max(operations, cells * std::min(most, reads_that_matter(work, values, field.update) - 1));
  }
  return operations;
}

}  // namespace wsesim::stencil
