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

// How many reads an update really depends on: those by which its derivative is not zero.
int reads_that_matter(const Nodes& nodes, const std::vector<double>& values, int root) {
  std::vector<double> slopes(root + 1);
  std::vector<double> magnitudes(root +
                                 1);  // Of the terms of each slope, to tell a cancellation from rounding.
  slopes[root] = magnitudes[root] = 1;
  std::map<Read, std::pair<double, double>> by_read;
  for (int index = root; index >= 0; --index) {
    const Node& node = nodes[index];
    const auto pass_on = [&](double& slope, double& magnitude, double factor) {
      slope += factor * slopes[index];
      magnitude += std::abs(factor) * magnitudes[index];
    };
    const auto to = [&](int operand, double factor) {
      pass_on(slopes[operand], magnitudes[operand], factor);
    };
    if (node.kind == Kind::Read) {
      auto& [slope, magnitude] = by_read[{node.index, node.offset}];
      pass_on(slope, magnitude, 1);
    } else if (node.kind == Kind::Negate) {
      to(node.left, -1);
    } else if (node.kind == Kind::Add || node.kind == Kind::Subtract) {
      to(node.left, 1);
      to(node.right, node.kind == Kind::Add ? 1 : -1);
    } else if (node.kind == Kind::Multiply || node.kind == Kind::Divide) {
      const double right = values[node.right];
      to(node.left, node.kind == Kind::Multiply ? right : 1 / right);
      to(node.right, node.kind == Kind::Multiply ? values[node.left] : -values[index] / right);
    } else if (node.left != kNoNode) {
      to(node.left, 1 + 1.0 / (index + 2));  // A function cancels nothing, so any uneven slope will do.
    }
  }
  return static_cast<int>(std::ranges::count_if(
      by_read, [](const auto& read) { return std::abs(read.second.first) > 1e-9 * read.second.second; }));
}

// The operations on two values that are no numbers, where those that differ only by a shift count once.
int operations_apart_from_shifts(const Nodes& nodes) {
  struct Shape {
    std::uint64_t hash = 0;
    std::optional<Triple> anchor;  // The offset of its first read.
  };
  std::vector<Shape> shapes;
  std::set<std::uint64_t> operations;
  for (const Node& node : nodes) {
    const Shape a = node.left == kNoNode ? Shape{} : shapes[node.left];
    const Shape b = node.right == kNoNode ? Shape{} : shapes[node.right];
    Triple gap{};
    for (int axis = 0; axis < kAxes && a.anchor && b.anchor; ++axis)
      gap[axis] = (*b.anchor)[axis] - (*a.anchor)[axis];
    Hash hash;
    hash.add(static_cast<std::uint64_t>(node.kind)).add(node.index).add(a.hash).add(b.hash).add(gap);
    shapes.push_back({hash.value(), node.kind == Kind::Read ? node.offset : a.anchor ? a.anchor : b.anchor});
    if (a.anchor && b.anchor) operations.insert(hash.value());
  }
  return static_cast<int>(operations.size());
}

}  // namespace

// Only the cells whose reads all lie within the grid count, since the others may have fewer terms.
std::int64_t least_operations(const Workload& work) {
  std::int64_t in_all = 0;
  for (const Stage& stage : work.stages) {
    Nodes nodes = stage.nodes;
    Reach reach;
    for (Node& node : nodes) {
      reach.include(node.offset);
      if (node.is_reduction()) node.kind = Kind::Negate;
    }
    std::vector<double> values;
    evaluate(nodes, values, [](const Node& leaf) {
      return 2 + Random(leaf.index).noise_at(Hash().add(leaf.offset).value());
    });
    const int most = operations_apart_from_shifts(nodes);
    std::int64_t operations = 0;
    for (const Output& output : stage.outputs) {
      const int each = std::min(most, reads_that_matter(nodes, values, output.root) - 1);
      operations =
          std::max(operations, each * intersection(output.cells, reach.within(work.whole())).cells());
    }
    in_all += operations;
  }
  return in_all;
}

}  // namespace wsesim::stencil
