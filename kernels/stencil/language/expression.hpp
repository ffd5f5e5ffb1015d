// The terms of expressions, as a list of nodes in which operands come before their users.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/stencil/language/box.hpp"

namespace wsesim::stencil {

constexpr int kNoNode = -1;
constexpr int kMaxOffset = 64;

// One term as written, but for arithmetic on numbers alone, which has been done. A minimum is the negated
// maximum of the negated values, and a comparison gives 1 or 0.
struct Node {
  // clang-format off
  enum class Kind : std::uint8_t {
    Number, Read, Negate, Add, Subtract, Multiply, Divide, Scalar,
    Max, Abs, Sqrt, Exp, Less, LessOrEqual, Equal, Select,  // Functions.
    Sum, Maximum                                            // Reductions over the grid.
  };
  // clang-format on

  Kind kind = Kind::Number;
  int left = kNoNode;  // A `let` is one node with several users.
  int right = kNoNode;
  int test = kNoNode;  // A select gives `left` where this is not 0, and otherwise `right`.
  double number = 0;
  int index = 0;  // Of the field that is read, or of the scalar.
  Triple offset{};
  bool is_repeat = false;  // A part of a `let` that is computed again at another offset.

  std::array<int, 3> operands() const { return {left, right, test}; }
  bool is_function() const { return kind >= Kind::Max && kind <= Kind::Select; }
  bool is_reduction() const { return kind >= Kind::Sum; }
  bool is_flop() const { return left != kNoNode && kind != Kind::Negate; }
};

using Nodes = std::vector<Node>;

// What an operator or function gives.
double apply(Node::Kind kind, double left, double right = 0, double test = 0);

// Adds a node, or the number that it comes to, and returns its place. An InputError gives only the reason.
int append(Nodes& nodes, Node node);
int append_min(Nodes& nodes, int left, int right);

// Keeps only the nodes that the roots use, and renumbers the roots.
void prune(Nodes& nodes, const std::vector<int*>& roots);

// Each node's value, where `leaf` gives that of a read or a scalar. There must be no reduction. Each
// operation rounds to `Real`.
template <class Real>
void evaluate(const Nodes& nodes, std::vector<Real>& values, const auto& leaf) {
  values.resize(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    const Node& node = nodes[index];
    const auto of = [&](int operand) { return operand == kNoNode ? 0 : values[operand]; };
    values[index] = static_cast<Real>(node.kind == Node::Kind::Number ? node.number
                                      : node.left == kNoNode
                                          ? leaf(node)
                                          : apply(node.kind, of(node.left), of(node.right), of(node.test)));
  }
}

}  // namespace wsesim::stencil
