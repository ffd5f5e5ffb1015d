#include "kernels/stencil/language/expression.hpp"

#include <cmath>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::stencil {

double apply(Node::Kind kind, double left, double right, double test) {
  using enum Node::Kind;
  switch (kind) {
    case Negate: return -left;
    case Add: return left + right;
    case Subtract: return left - right;
    case Multiply: return left * right;
    case Divide: return left / right;
    case Max: return left > right || std::isnan(left) ? left : right;
    case Abs: return std::abs(left);
    case Sqrt: return std::sqrt(left);
    case Exp: return std::exp(left);
    case Less: return left < right ? 1 : 0;
    case LessOrEqual: return left <= right ? 1 : 0;
    case Equal: return left == right ? 1 : 0;
    default: return test != 0 ? left : right;
  }
}

int append(Nodes& nodes, Node node) {
  constexpr std::size_t kMaxNodes = 20'000;
  if (nodes.size() == kMaxNodes)
    throw InputError("this is past the limit of {} terms", with_commas(kMaxNodes));
  const auto is_number = [&](int operand) {
    return operand == kNoNode || nodes[operand].kind == Node::Kind::Number;
  };
  const auto number = [&](int operand) { return operand == kNoNode ? 0 : nodes[operand].number; };
  if (node.kind == Node::Kind::Divide && is_number(node.right) && number(node.right) == 0)
    throw InputError("this divides by zero");
  if (node.left != kNoNode && !node.is_reduction() && std::ranges::all_of(node.operands(), is_number)) {
    node = {.number = apply(node.kind, number(node.left), number(node.right), number(node.test))};
    if (!std::isfinite(node.number))
      throw InputError("the result is {}", std::isnan(node.number) ? "not a number" : "too large");
  }
  nodes.push_back(node);
  return static_cast<int>(nodes.size()) - 1;
}

int append_min(Nodes& nodes, int left, int right) {
  const auto negated = [&](int node) { return append(nodes, {Node::Kind::Negate, node}); };
  return negated(append(nodes, {Node::Kind::Max, negated(left), negated(right)}));
}

void prune(Nodes& nodes, const std::vector<int*>& roots) {
  std::vector<bool> is_used(nodes.size());
  for (const int* root : roots) is_used[*root] = true;
  for (std::size_t node = nodes.size(); node-- > 0;) {
    for (const int operand : nodes[node].operands()) {
      if (is_used[node] && operand != kNoNode) is_used[operand] = true;
    }
  }
  Nodes kept;
  std::vector<int> renumbered(nodes.size());
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    if (!is_used[index]) continue;
    renumbered[index] = static_cast<int>(kept.size());
    Node& node = kept.emplace_back(nodes[index]);
    for (int* operand : {&node.left, &node.right, &node.test}) {
      if (*operand != kNoNode) *operand = renumbered[*operand];
    }
  }
  for (int* root : roots) *root = renumbered[*root];
  nodes = std::move(kept);
}

}  // namespace wsesim::stencil
