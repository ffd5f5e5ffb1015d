#include "kernels/stencil/mlir/values.hpp"

#include <bit>
#include <cmath>

namespace wsesim::stencil::mlir {
namespace {

using Kind = Node::Kind;

// Of those that are one node, by their names.
const std::map<std::string, std::pair<Kind, std::size_t>> kOperations{
    {"arith.addf", {Kind::Add, 2}},      {"arith.addi", {Kind::Add, 2}},
    {"arith.subf", {Kind::Subtract, 2}}, {"arith.subi", {Kind::Subtract, 2}},
    {"arith.mulf", {Kind::Multiply, 2}}, {"arith.muli", {Kind::Multiply, 2}},
    {"arith.divf", {Kind::Divide, 2}},   {"arith.negf", {Kind::Negate, 1}},
    {"arith.maximumf", {Kind::Max, 2}},  {"arith.maxnumf", {Kind::Max, 2}},
    {"arith.maxf", {Kind::Max, 2}},      {"math.absf", {Kind::Abs, 1}},
    {"math.sqrt", {Kind::Sqrt, 1}},      {"math.exp", {Kind::Exp, 1}}};

bool is_any_of(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

int power(int base, double exponent, Nodes& nodes) {
  constexpr int kMostFactors = 16;
  if (nodes[base].kind == Kind::Number) {
    const double number = std::pow(nodes[base].number, exponent);
    if (!std::isfinite(number)) throw InputError("the result is no finite number");
    return append(nodes, {.number = number});
  }
  if (exponent != std::trunc(exponent) || std::abs(exponent) > kMostFactors)
    throw InputError("the power of a field must be a whole number from -{0} to {0}", kMostFactors);
  int product = exponent == 0 ? append(nodes, {.number = 1}) : base;
  for (int factors = 1; factors < std::abs(exponent); ++factors)
    product = append(nodes, {Kind::Multiply, product, base});
  return exponent < 0 ? append(nodes, {Kind::Divide, append(nodes, {.number = 1}), product}) : product;
}

}  // namespace

const Meaning& Source::operand(const Operation& op, std::size_t index, const Scope& scope) const {
  if (index >= op.operands.size()) fail(op, "it has too few operands");
  const auto found = scope.find(op.operands[index]);
  if (found == scope.end()) fail(op, op.operands[index] + " is not defined");
  return found->second;
}

Meaning Source::constant(const Operation& op) const {
  const std::string text = op.literals.empty() ? "" : op.literals[0];
  if (text.starts_with('#')) return {Meaning::Kind::Placeholder};
  char* end = nullptr;
  double number = std::strtod(text.c_str(), &end);
  const std::string type = op.literals.size() > 1 ? op.literals[1] : "";
  if (text.starts_with("0x") && type == "f32")
    number = std::bit_cast<float>(static_cast<std::uint32_t>(number));
  if (text.starts_with("0x") && type == "f64")
    number = std::bit_cast<double>(std::uint64_t{std::strtoull(text.c_str(), nullptr, 16)});
  if (text.empty() || *end != '\0' || !std::isfinite(number)) fail(op, "expected one finite number");
  return {Meaning::Kind::Number, number};
}

// The generic form numbers the predicates: false, then six that are ordered, ord, and the same six unordered.
int Source::comparison(const Operation& op, int a, int b, Nodes& nodes) const {
  constexpr std::array kOrders{"eq", "gt", "ge", "lt", "le", "ne"};
  const std::string word = op.literals.empty() ? "0" : op.literals[0];
  const long number = std::strtol(word.c_str(), nullptr, 10);
  const std::string order =
      number > 0 && number < 14 && number != 7 ? kOrders[number % 7 - 1] : word.substr(1);
  if (order == "lt" || order == "gt")
    return append(nodes, order == "lt" ? Node{Kind::Less, a, b} : Node{Kind::Less, b, a});
  if (order == "le" || order == "ge")
    return append(nodes, order == "le" ? Node{Kind::LessOrEqual, a, b} : Node{Kind::LessOrEqual, b, a});
  if (order != "eq" && order != "ne") throw InputError("the predicate {} is not supported", word);
  const int equal = append(nodes, {Kind::Equal, a, b});
  return order == "eq" ? equal : append(nodes, {Kind::Subtract, append(nodes, {.number = 1}), equal});
}

int Source::arithmetic(const Operation& op, const std::vector<int>& of, Nodes& nodes) const {
  const auto is = [&](std::size_t count, std::initializer_list<std::string_view> names) {
    return of.size() == count && is_any_of(op.name, names);
  };
  if (const auto known = kOperations.find(op.name);
      known != kOperations.end() && of.size() == known->second.second)
    return append(nodes, {known->second.first, of[0], of.size() > 1 ? of[1] : kNoNode});
  if (is(1, {"arith.sitofp", "arith.uitofp", "arith.index_cast", "arith.extf", "arith.truncf"})) return of[0];
  if (is(2, {"arith.minimumf", "arith.minnumf", "arith.minf"})) return append_min(nodes, of[0], of[1]);
  if (is(2, {"arith.cmpf"})) return comparison(op, of[0], of[1], nodes);
  if (is(3, {"arith.select"})) return append(nodes, {Kind::Select, of[1], of[2], of[0]});
  if (is(3, {"math.fma"}))
    return append(nodes, {Kind::Add, append(nodes, {Kind::Multiply, of[0], of[1]}), of[2]});
  if (is(1, {"math.rsqrt"})) return power(append(nodes, {Kind::Sqrt, of[0]}), -1, nodes);
  if (is(2, {"math.fpowi", "math.powf"}) && nodes[of[1]].kind == Kind::Number)
    return power(of[0], nodes[of[1]].number, nodes);
  throw InputError("this operation is not supported");
}

Meaning Source::compute(const Operation& op, const Scope& scope, Nodes& nodes) const {
  if (op.results.size() != 1) fail(op, "this operation is not supported");
  if (op.name == "arith.constant") return constant(op);
  std::vector<Meaning> operands;
  for (std::size_t index = 0; index < op.operands.size(); ++index) {
    const Meaning::Kind kind = operands.emplace_back(operand(op, index, scope)).kind;
    if (kind == Meaning::Kind::Placeholder) return {kind};
    if (kind != Meaning::Kind::Number && kind != Meaning::Kind::Node)
      fail(op, op.operands[index] + " is neither a constant nor computed from fields");
  }
  try {
    std::vector<int> of;
    for (const Meaning& value : operands)
      of.push_back(value.kind == Meaning::Kind::Node ? value.index : append(nodes, {.number = value.number}));
    const int node = arithmetic(op, of, nodes);
    return {nodes[node].kind == Kind::Number ? Meaning::Kind::Number : Meaning::Kind::Node,
            nodes[node].number, node};
  } catch (const InputError& error) {
    fail(op, error.what());
  }
}

}  // namespace wsesim::stencil::mlir
