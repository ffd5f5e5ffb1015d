// Unary and binary operators: folded if their operands are known, and written as instructions if not.
#include "kernels/csl/comptime/evaluator.hpp"

namespace wsesim::csl {
namespace {

using Kind = Type::Kind;

Arithmetic arithmetic_of(Operator op) {
  static_assert(static_cast<int>(Operator::LessOrEqual) - 1 == static_cast<int>(Arithmetic::LessOrEqual));
  return static_cast<Arithmetic>(static_cast<int>(op) - 1);
}

// Addresses are (target, offset) until they are placed. This gives the target of a result that is still of
// that form, and nothing for one that must wait.
std::optional<const void*> target_of(Arithmetic kind, const Type* type, const Value& a, const Value& b) {
  using enum Arithmetic;
  if (kind == WithAddress) return b.target;
  if (b.target != nullptr) return std::nullopt;
  if (a.target == nullptr) return nullptr;
  const bool keeps_bits =
      (kind == Convert || kind == Reinterpret) && !type->is_float() && type->scalar.bits >= 16;
  const bool is_offset = kind == Add || kind == Moved || kind == WithExtent || kind == WithStride;
  if (a.storage() == nullptr || type->points_to(Kind::Function) || !(keeps_bits || is_offset))
    return std::nullopt;
  return a.target;
}

}  // namespace

std::optional<Value> Evaluator::folded(const Calculation& calculation, const Type* type, const Value& a,
                                       const Value& b) {
  const std::optional<const void*> target = target_of(calculation.kind, type, a, b);
  if (!a.is_known() || !b.is_known() || !target) return std::nullopt;
  const std::optional<Wide> bits = fold(calculation, a.bits, b.bits);
  if (!bits) {
    if (calculation.kind == Arithmetic::Divide || calculation.kind == Arithmetic::Remainder)
      fail("this divides by zero");
    if (type->is_float() || a.type->is_float()) fail("this has no finite result");
    if (b.bits < 0 &&
        (calculation.kind == Arithmetic::ShiftLeft || calculation.kind == Arithmetic::ShiftRight))
      fail("a shift cannot be negative");
    refuse("an integer of more than 127 bits");
  }
  Value result{type, *bits, *target};
  Formulas& formulas = code.formulas;
  if (formulas.varies(a.formula) || formulas.varies(b.formula)) {
    const auto formula_of = [&](const Value& value) {
      return value.formula != 0 ? value.formula : formulas.constant(value.bits);
    };
    constexpr int kStepsForAFormula = 8;  // It takes memory.
    count_steps(kStepsForAFormula);
    const Formula first = formula_of(a);
    result.formula = formulas.calculated(calculation, first, calculation.is_unary() ? 0 : formula_of(b));
    // Only numbers, addresses and descriptors stay open, since all else is bound to be looked at.
    if (!type->is_number() && type->kind != Kind::Pointer && type->kind != Kind::Descriptor) pinned(result);
  }
  return result;
}

Value Evaluator::calculate(Arithmetic kind, const Type* type, const Value& a, const Value& b) {
  Calculation calculation{kind, type->scalar, a.type->scalar};
  if (std::optional<Value> known = folded(calculation, type, a, b)) return std::move(*known);
  if (calculation.divides_integers() && b.is_known() && b.bits == 0 && b.formula == 0)
    fail("this divides by zero");
  for (Scalar* scalar : {&calculation.type, &calculation.source}) {
    if (*scalar == kComptimeInt) *scalar = kUntyped;
  }
  const std::array operands{a, b};
  const Value result =
      emit(ir::Op::Calculate, type, std::span(operands).first(calculation.is_unary() ? 1 : 2));
  instruction(result).calculation = calculation;
  return result;
}

Value Evaluator::unary(Operator op, const Value& value) {
  // Until SDK 0.9 these two applied to both bools and integers.
  if (op != Operator::Negate && value.type == types.boolean)
    return calculate(Arithmetic::Xor, value.type, value, truth(true));
  if (op == Operator::Not) {
    expect(value, value.type->is_integer(), "a bool");
    return compare(Operator::Equal, value, {value.type});
  }
  if (op == Operator::Negate) {
    expect(value, value.type->is_number(), "a number");
    return calculate(Arithmetic::Negate, value.type, value);
  }
  expect(value, value.type->is_integer(), "an integer");
  const Scalar scalar = value.type->scalar;
  return calculate(Arithmetic::Xor, value.type, value,
                   {value.type, scalar.is_signed() ? -1 : Wide{scalar.wrap(~0ULL)}});
}

Value Evaluator::compare(Operator op, Value a, Value b) {
  if (op == Operator::Greater || op == Operator::GreaterOrEqual) {
    std::swap(a, b);
    op = op == Operator::Greater ? Operator::Less : Operator::LessOrEqual;
  }
  const bool are_known = a.is_known() && b.is_known();
  if (a.type->is_integer() && b.type->is_integer() && are_known)
    return calculate(arithmetic_of(op), types.boolean, untyped(a), untyped(b));
  const bool is_equality = op == Operator::Equal || op == Operator::NotEqual;
  const Type* type = a.type == b.type ? a.type : common_type(a, b);
  if (type == nullptr || (!type->is_number() && !is_equality) || (!type->is_scalar() && !are_known))
    fail("values of the types '{}' and '{}' cannot be compared so", name_of(a.type), name_of(b.type));
  a = coerce(std::move(a), type);
  b = coerce(std::move(b), type);
  if (are_known && !type->is_number())
    return truth(are_equal(pinned(a), pinned(b)) == (op == Operator::Equal));
  return calculate(arithmetic_of(op), types.boolean, a, b);
}

Value Evaluator::shift(Operator op, const Value& a, const Value& b) {
  expect(a, a.type->is_integer(), "an integer");
  expect(b, b.type->is_integer(), "an integer");
  if (b.is_known() && b.bits < 0) fail("a shift cannot be negative");
  const Value result = calculate(arithmetic_of(op), a.type, a, b);
  // A literal takes the type of the count, unless that might lose some of the result.
  const bool adopts =
      a.type == types.comptime_int && b.type != a.type && result.is_known() && holds(result, b.type);
  return adopts ? result.retyped(b.type) : result;
}

Value Evaluator::binary(Operator op, const Value& a, const Value& b) {
  if (op >= Operator::Equal) return compare(op, a, b);
  if (op == Operator::ShiftLeft || op == Operator::ShiftRight) return shift(op, a, b);
  const Type* type = common_type(a, b);
  if (type == nullptr) fail("the operands' types differ: '{}' and '{}'", name_of(a.type), name_of(b.type));
  const bool is_allowed =
      type->is_integer() ||
      (op <= Operator::Divide ? type->is_float() : op >= Operator::BitAnd && type == types.boolean);
  if (!is_allowed) fail("this operator does not apply to the type '{}'", name_of(type));
  if (a.type == b.type) return calculate(arithmetic_of(op), type, a, b);
  const Value left = coerce(a, type);
  return calculate(arithmetic_of(op), type, left, coerce(b, type));
}

}  // namespace wsesim::csl
