#include "kernels/csl/ir/formulas.hpp"

#include <algorithm>
#include <cmath>

namespace wsesim::csl {
namespace {

std::optional<Wide> fold_unbounded(Arithmetic kind, Wide a, Wide b) {
  using enum Arithmetic;
  Wide result = 0;
  const auto unless = [&](bool overflows) { return overflows ? std::nullopt : std::optional<Wide>(result); };
  switch (kind) {
    case Add: return unless(__builtin_add_overflow(a, b, &result));
    case Subtract: return unless(__builtin_sub_overflow(a, b, &result));
    case Multiply: return unless(__builtin_mul_overflow(a, b, &result));
    case Negate: return unless(__builtin_sub_overflow(0, a, &result));
    case Divide: return b == -1 ? unless(__builtin_sub_overflow(0, a, &result)) : a / b;
    case Remainder: return b == -1 ? 0 : a % b;
    case ShiftLeft: return unless(b < 0 || b > 126 || __builtin_mul_overflow(a, Wide{1} << b, &result));
    case ShiftRight: return b < 0 ? unless(true) : a >> std::min<Wide>(b, 127);
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case Equal: return a == b;
    case NotEqual: return a != b;
    case Less: return a < b;
    case LessOrEqual: return a <= b;
    default: return a;
  }
}

}  // namespace

bool fits(Wide value, Scalar type) {
  if (type.bits > 64) return true;
  if (type.bits == 0) return value == 0;
  const Wide beyond = Wide{1} << (type.is_signed() ? type.bits - 1 : type.bits);
  return value < beyond && value >= (type.is_signed() ? -beyond : 0);
}

std::optional<Wide> fold(const Calculation& calculation, Wide a, Wide b) {
  const auto [kind, type, source] = calculation;
  if (calculation.divides_integers() && b == 0) return std::nullopt;
  if (kind == Arithmetic::Convert && source == kComptimeInt && type.is_float())
    return float_bits(type, static_cast<double>(a));
  if (kind == Arithmetic::Convert && type == kComptimeInt && source.is_float()) {
    const double value = float_value(source, static_cast<std::uint64_t>(a));
    return std::abs(value) < 0x1p127 ? std::optional(static_cast<Wide>(value)) : std::nullopt;
  }
  if (type == kComptimeInt || (source == kComptimeInt && calculation.is_comparison()))
    return fold_unbounded(kind, a, b);
  const std::uint64_t bits =
      calculate(calculation, static_cast<std::uint64_t>(a), static_cast<std::uint64_t>(b));
  if (type == kDouble && kind != Arithmetic::Convert &&
      (std::isnan(float_value(type, bits)) ||
       (kind == Arithmetic::Divide && float_value(type, static_cast<std::uint64_t>(b)) == 0)))
    return std::nullopt;
  return type.is_signed() ? Wide{static_cast<std::int64_t>(bits)} : Wide{bits};
}

Formula Formulas::looked_up(Table table, Formula index) {
  tables_.push_back(std::move(table));
  return add({.kind = Step::Kind::LookedUp, .a = index, .number = std::ssize(tables_) - 1});
}

void Formulas::pin(Formula formula, Wide value) {
  if (!varies(formula)) return;
  steps_[formula].is_pinned = true;
  pins_.push_back({formula, steps_.size(), value});
}

bool Formulas::work_out(std::size_t first, std::size_t last, std::span<const Wide> inputs,
                        std::vector<Wide>& values) const {
  if (values.size() < last) values.resize(last);
  for (std::size_t index = first; index < last; ++index) {
    const Step& step = steps_[index];
    Wide& value = values[index];
    switch (step.kind) {
      case Step::Kind::Constant: value = step.number; break;
      case Step::Kind::Input: value = inputs[static_cast<std::size_t>(step.number)]; break;
      case Step::Kind::Fits:
        if (!fits(values[step.a], step.calculation.type)) return false;
        break;
      case Step::Kind::IsIndex:
        if (values[step.a] < 0 || values[step.a] >= step.number) return false;
        break;
      case Step::Kind::LookedUp: {
        const Table& table = tables_[static_cast<std::size_t>(step.number)];
        const auto& [formula, constant] = table[static_cast<std::size_t>(values[step.a])];
        value = formula != 0 ? values[formula] : constant;
        break;
      }
      case Step::Kind::Calculated: {
        const std::optional<Wide> result = fold(step.calculation, values[step.a], values[step.b]);
        if (!result) return false;
        value = *result;
      }
    }
  }
  return true;
}

}  // namespace wsesim::csl
