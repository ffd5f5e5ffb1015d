#include "kernels/stencil/reference/evaluator.hpp"

#include <limits>

#include "sim/core/half.hpp"

namespace wsesim::stencil {
namespace {

using Kind = Node::Kind;
using View = Evaluator::View;

// This loop is most of the time that verifying takes.
#if defined(__x86_64__)
[[gnu::target_clones("avx2", "default")]]
#endif
void add_scaled(double* sum, const double* a, double times_a, const double* b, double times_b, int count) {
#pragma omp simd
  for (int i = 0; i < count; ++i) sum[i] = times_a * a[i] + times_b * b[i];
}

void multiply_or_divide(Kind kind, View left, View right, double underflow, Estimates& into, int count) {
  for (int i = 0; i < count; ++i) {
    const double a = left.scale * left.values[i];
    const double b = right.scale * right.values[i];
    const double a_error = left.error_scale * left.errors[i];
    const double b_error = right.error_scale * right.errors[i];
    if (kind == Kind::Multiply) {
      into.values[i] = a * b;
      into.errors[i] = std::abs(a) * b_error + (std::abs(b) + b_error) * a_error + underflow;
    } else {
      into.values[i] = a / b;
      into.errors[i] = std::abs(b) > b_error
                           ? (a_error + std::abs(a / b) * b_error) / (std::abs(b) - b_error) + underflow
                           : std::numeric_limits<double>::infinity();
    }
  }
}

}  // namespace

// On its way a term can meet every addition, and at each product a rounded constant as well.
Rounding::Rounding(const Nodes& nodes, Precision precision) {
  int additions = 0;
  int most_products = 0;
  std::vector<int> products;
  for (const Node& node : nodes) {
    const auto below = [&](int operand) { return operand == kNoNode ? 0 : products[operand]; };
    const bool multiplies = node.kind == Kind::Multiply || node.kind == Kind::Divide;
    products.push_back(std::max(below(node.left), below(node.right)) + (multiplies ? 1 : 0));
    most_products = std::max(most_products, products.back());
    additions += node.kind == Kind::Add || node.kind == Kind::Subtract ? 1 : 0;
  }
  const int roundings = additions + 2 * most_products + 4;
  const bool is_half = precision == Precision::F16;
  relative = std::expm1(roundings * (is_half ? 0x1p-11 : 0x1p-24));
  absolute = roundings * (is_half ? 0x1p-25 : 0x1p-150);
}

Evaluator::Evaluator(const Stage& stage, Precision precision, const Estimates& scalars)
    : nodes_(stage.nodes),
      precision_(precision),
      scalars_(scalars),
      rounding_(nodes_, precision),
      ones_{std::vector(kStrip, 1.0), std::vector(kStrip, rounding_.charge(1))},
      views_(nodes_.size()) {
  std::vector<int> users(nodes_.size());
  for (const Output& output : stage.outputs) ++users[output.root];
  for (const Node& node : nodes_) {
    for (const int operand : node.operands()) {
      if (operand != kNoNode) ++users[operand];
    }
  }
  for (const Node& node : nodes_) {
    const bool inherits = node.left != kNoNode && users[node.left] == 1;
    strip_of_.push_back(inherits ? strip_of_[node.left] : static_cast<int>(strip_of_.size()));
  }
  strips_.resize(nodes_.size());
}

// The number itself can underflow.
View Evaluator::scaled(View view, double by) const {
  view.scale *= by;
  view.error_scale *= std::abs(by) + rounding_.absolute / rounding_.relative;
  return view;
}

View Evaluator::combine(const Node& node, Estimates& into, int count) const {
  const View left = views_[node.left];
  const View right = views_[node.right];
  const Node& second = nodes_[node.right];
  if (node.kind == Kind::Multiply && nodes_[node.left].kind == Kind::Number) return scaled(right, left.scale);
  if (node.kind == Kind::Multiply && second.kind == Kind::Number) return scaled(left, second.number);
  if (node.kind == Kind::Divide && second.kind == Kind::Number) return scaled(left, 1 / second.number);

  into.resize(kStrip);
  if (node.kind == Kind::Multiply || node.kind == Kind::Divide) {
    multiply_or_divide(node.kind, left, right, rounding_.absolute, into, count);
  } else {
    const double sign = node.kind == Kind::Add ? 1 : -1;
    add_scaled(into.values.data(), left.values, left.scale, right.values, sign * right.scale, count);
    add_scaled(into.errors.data(), left.errors, left.error_scale, right.errors, right.error_scale, count);
  }
  return {into.values.data(), into.errors.data()};
}

// A value that no arithmetic has touched is not off by the charge for its later roundings.
double Evaluator::real_error(int node, int cell) const {
  const View view = views_[node];
  const double value = view.scale * view.values[cell];
  const double error = view.error_scale * view.errors[cell];
  const Kind kind = nodes_[node].kind;
  const bool is_f16 = precision_ == Precision::F16;
  const auto single = static_cast<float>(value);
  if (kind == Kind::Number) return std::abs((is_f16 ? static_cast<float>(Half(single)) : single) - value);
  const bool is_untouched = kind == Kind::Read || (kind == Kind::Scalar && !is_f16) || kind >= Kind::Less;
  return is_untouched ? apply(Kind::Max, error - (1 + 1e-9) * rounding_.charge(value), 0) : error;
}

View Evaluator::apply_function(const Node& node, Estimates& into, int count) const {
  into.resize(kStrip);
  for (int cell = 0; cell < count; ++cell) {
    const auto value_of = [&](int operand) {
      return operand == kNoNode ? 0 : views_[operand].scale * views_[operand].values[cell];
    };
    const auto error_of = [&](int operand) { return operand == kNoNode ? 0 : real_error(operand, cell); };
    const double a = value_of(node.left);
    const double b = value_of(node.right);
    const double a_error = error_of(node.left);
    const double b_error = error_of(node.right);
    const double value = apply(node.kind, a, b, value_of(node.test));
    const auto could_be_zero = [](double number, double error) {
      return error != 0 && !(std::abs(number) > error);
    };
    double error = apply(Kind::Max, a_error, b_error);
    if (node.kind == Kind::Sqrt) {
      const bool could_be_negative = a > 0 && a < a_error && a_error > 1000 * rounding_.absolute;
      error = could_be_negative ? INFINITY : std::fmin(std::sqrt(a_error), a_error / value);
    } else if (node.kind == Kind::Exp) {
      error = std::exp(a + a_error) - value;
    } else if (node.kind == Kind::Select) {
      const bool is_uncertain = could_be_zero(value_of(node.test), error_of(node.test));
      error =
          is_uncertain ? error + std::abs(a - b) : apply(node.kind, a_error, b_error, value_of(node.test));
    } else if (node.kind >= Kind::Less) {
      error = could_be_zero(a - b, a_error + b_error) ? 1 : 0;
    }
    into.values[cell] = value;
    into.errors[cell] = error + rounding_.charge(std::abs(value) + error);
  }
  return {into.values.data(), into.errors.data()};
}

void Evaluator::evaluate(const std::vector<Estimates>& fields, Triple strides, std::ptrdiff_t first,
                         int count) {
  for (std::size_t index = 0; index < views_.size(); ++index) {
    const Node& node = nodes_[index];
    View& view = views_[index];
    if (node.kind == Kind::Number) {
      view = scaled({ones_.values.data(), ones_.errors.data()}, node.number);
    } else if (node.kind == Kind::Read) {
      std::ptrdiff_t at = first;
      for (int axis = 0; axis < kAxes; ++axis) at += std::ptrdiff_t{node.offset[axis]} * strides[axis];
      view = {&fields[node.index].values[at], &fields[node.index].errors[at]};
    } else if (node.kind == Kind::Scalar) {
      const double value = scalars_.values[node.index];
      view = {ones_.values.data(), ones_.errors.data(), value,
              (scalars_.errors[node.index] + rounding_.charge(value)) / ones_.errors[0]};
    } else if (node.is_reduction()) {
      view = views_[node.left];
    } else if (node.is_function()) {
      view = apply_function(node, strips_[strip_of_[index]], count);
    } else if (node.kind == Kind::Negate) {
      view = views_[node.left];
      view.scale = -view.scale;
    } else {
      view = combine(node, strips_[strip_of_[index]], count);
    }
  }
}

void Evaluator::copy_result(int node, int count, double* values, double* errors) const {
  const View view = views_[node];
#pragma omp simd
  for (int i = 0; i < count; ++i) {
    values[i] = view.scale * view.values[i];
    errors[i] = view.error_scale * view.errors[i] + rounding_.absolute;
  }
}

}  // namespace wsesim::stencil
