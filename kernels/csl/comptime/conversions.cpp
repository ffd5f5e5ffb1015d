// Implicit and explicit conversions between types.
#include <algorithm>

#include "kernels/csl/comptime/evaluator.hpp"

namespace wsesim::csl {
namespace {

using Kind = Type::Kind;

// Whether `to` has every value of `from`.
bool widens(const Type& from, const Type& to) {
  if (from.kind != to.kind || (from.kind != Kind::Integer && from.kind != Kind::Float)) return false;
  return to.scalar.bits > from.scalar.bits && (to.scalar.is_signed() || !from.scalar.is_signed());
}

bool pointer_coerces(const Type& from, const Type& to) {
  if (from.kind != Kind::Pointer || to.kind != Kind::Pointer) return false;
  const Type& source = *from.element;
  const Type& target = *to.element;
  if (from.has(Node::kConst) && !to.has(Node::kConst)) return false;
  if (target.kind == Kind::Opaque) return true;
  if (&source == &target) return to.has(Node::kMany) || !from.has(Node::kMany);
  if (source.kind == Kind::Function && target.kind == Kind::Function) {
    return source.element == target.element &&
           std::ranges::equal(source.fields, target.fields, {}, &Type::Field::type, &Type::Field::type);
  }
  if (from.has(Node::kMany)) return false;
  if (to.has(Node::kMany)) return source.kind == Kind::Array && source.element == &target;
  return target.kind == Kind::Array && target.count == 1 && target.element == &source;
}

}  // namespace

bool Evaluator::holds(const Value& number, const Type* type) {
  const Value value = untyped(number);
  const Wide beyond = Wide{1} << std::max(0, type->scalar.bits - (type->scalar.is_signed() ? 1 : 0));
  return compare(Operator::Less, value, integer(beyond)).bits != 0 &&
         compare(Operator::GreaterOrEqual, value, integer(type->scalar.is_signed() ? -beyond : 0)).bits != 0;
}

Value Evaluator::untyped(const Value& number) {
  expect(number, number.type->is_integer(), "an integer");
  return number.retyped(types.comptime_int);
}

std::optional<Value> Evaluator::coerce_number(const Value& value, const Type* type) {
  const Type& from = *value.type;
  if (from.is_integer() && type->is_integer() && value.is_known() && value.target == nullptr) {
    if (!fits(value.bits, type->scalar))
      fail("{} does not fit the type '{}'", decimal(value.bits), type->name);
    Value result = value.retyped(type);
    if (code.formulas.varies(value.formula)) code.formulas.require_fit(value.formula, type->scalar);
    return result;
  }
  const bool is_untyped =
      from.kind == Kind::ComptimeInt || (from.kind == Kind::ComptimeFloat && type->is_float());
  const bool is_known_float = from.is_float() && type->kind == Kind::ComptimeFloat && value.is_known();
  if (is_untyped || is_known_float || widens(from, *type)) return calculate(Arithmetic::Convert, type, value);
  return std::nullopt;
}

Value Evaluator::coerce_parts(const Value& value, const Type* type) {
  const Type& from = *value.type;
  const bool is_array = type->kind == Kind::Array;
  const std::int64_t count = is_array ? type->count : std::ssize(type->fields);
  const bool is_union = type->has(Node::kUnion);
  if (std::ssize(from.fields) != (is_union ? 1 : count))
    fail("'{}' needs {} values, but {} are given", name_of(type), is_union ? 1 : count, from.fields.size());
  if (count == 0) return zero_of(type);

  std::vector<Value> parts(is_union ? 1 : count);
  for (std::int64_t given = 0; given < std::ssize(from.fields); ++given) {
    const std::string_view name = from.fields[given].name;
    const bool is_in_place = is_array || from.is_tuple() || type->fields[given].name == name;
    const std::int64_t index = is_in_place ? given : type->find_field(name);
    if (index < 0) fail("'{}' has no field '{}'", name_of(type), name);
    parts[is_union ? 0 : index] =
        coerce(value.parts[given], is_array ? type->element : type->fields[index].type);
  }
  if (type->kind != Kind::Packed) return {.type = type, .parts = Parts(std::move(parts))};
  Value bits{types.u64};
  for (std::size_t index = 0; index < parts.size(); ++index) {
    const Value offset{types.u64, type->fields[index].offset};
    bits = calculate(Arithmetic::Or, types.u64, bits,
                     calculate(Arithmetic::ShiftLeft, types.u64, pack(parts[index]), offset));
  }
  return unpack(bits, type);
}

Value Evaluator::coerce(Value value, const Type* type) {
  const Type& from = *value.type;
  if (&from == type) return value;
  if (from.is_number() && type->is_number()) {
    if (std::optional<Value> number = coerce_number(value, type)) return std::move(*number);
  } else if (from.kind == Kind::Struct) {
    if (type->kind == Kind::AnyStruct) return value;
    const bool takes_fields = type->kind == Kind::Struct || type->kind == Kind::Packed;
    if (from.origin == nullptr && (takes_fields || (type->kind == Kind::Array && from.is_tuple())))
      return coerce_parts(value, type);
  } else if (from.kind == Kind::Array && type->kind == Kind::Array) {
    if (from.dimensions == type->dimensions && from.element->is_comptime_only && value.parts) {
      std::vector<Value> parts;
      for (const Value& part : value.parts.stored()) parts.push_back(coerce(part, type->element));
      return {.type = type, .parts = Parts(std::move(parts))};
    }
  } else if (from.kind == Kind::Function && from.element != nullptr) {
    const Type* pointer =
        type->kind == Kind::Function && type->element != nullptr ? types.pointer(type) : type;
    if (pointer_coerces(*types.pointer(&from), *pointer)) return value.retyped(type);
  } else if (pointer_coerces(from, *type)) {
    return value.retyped(type);
  }
  fail("expected a value of type '{}', but found one of type '{}'", name_of(type), name_of(&from));
}

Value Evaluator::cast(const Value& value, const Type* type) {
  const Type& from = *value.type;
  const auto is_numeric = [](const Type& each) {
    return each.is_number() || each.kind == Kind::Bool || each.kind == Kind::Enum;
  };
  if (type->kind == Kind::Handle && from.is_integer()) return coerce(value, types.u16).retyped(type);
  if (&from == type || !is_numeric(*type) || !(is_numeric(from) || from.kind == Kind::Handle))
    return coerce(value, type);
  if (type->kind == Kind::Bool) return calculate(Arithmetic::NotEqual, type, value, {&from});
  if (from.kind == Kind::ComptimeInt && type->kind == Kind::Integer) return coerce(value, type);
  if (type->kind == Kind::ComptimeInt && !value.is_known()) fail("this must be known at compile time");
  Value result = calculate(Arithmetic::Convert, type, value);
  if (type->kind == Kind::Enum && result.is_known() &&
      std::ranges::find(type->fields, pinned(result).bits, &Type::Field::offset) == type->fields.end())
    fail("no member of '{}' has the value {}", name_of(type), decimal(result.bits));
  return result;
}

// Null if there is none.
const Type* Evaluator::common_type(const Value& a, const Value& b) {
  if (a.type == b.type && a.type->kind != Kind::Function) return a.type;
  for (const auto& [from, to] : {std::pair(a.type, b.type), std::pair(b.type, a.type)}) {
    if (from->kind == Kind::ComptimeInt && to->is_number()) return to;
    if ((from->kind == Kind::ComptimeFloat && to->kind == Kind::Float) || widens(*from, *to)) return to;
    if (pointer_coerces(*from, *to)) return to;
    if (from->kind == Kind::Function && from->element != nullptr) return types.pointer(from);
    if (from->kind == Kind::Struct && from->origin == nullptr && to->origin != nullptr) return to;
  }
  if (a.type->is_integer() && b.type->is_integer()) {
    if (b.is_known() && holds(b, a.type)) return a.type;
    if (a.is_known() && holds(a, b.type)) return b.type;
  }
  if (a.type->kind != Kind::Pointer || b.type->kind != Kind::Pointer) return nullptr;
  const Type* element = a.type->points_to(Kind::Array) ? a.type->element->element : a.type->element;
  const Type* many = types.pointer(element, Node::kMany | ((a.type->flags | b.type->flags) & Node::kConst));
  return pointer_coerces(*a.type, *many) && pointer_coerces(*b.type, *many) ? many : nullptr;
}

Value Evaluator::pack(const Value& value) {
  const Type& type = *value.type;
  if (type.is_scalar())
    return calculate(Arithmetic::Reinterpret, types.integer(false, type.scalar.bits), value)
        .retyped(types.u64);
  Value bits{types.u64};
  const Place whole{.type = &type, .value = value};
  for (std::int64_t index = 0; index < (type.has_fields() ? std::ssize(type.fields) : type.count); ++index) {
    const Value offset{types.u64,
                       8 * (type.has_fields() ? type.fields[index].offset : index * type.element->bytes)};
    const Value part = calculate(Arithmetic::ShiftLeft, types.u64, pack(read(part_of(whole, index))), offset);
    bits = calculate(Arithmetic::Or, types.u64, bits, part);
  }
  return bits;
}

Value Evaluator::unpack(const Value& bits, const Type* type) {
  if (type->is_scalar()) return calculate(Arithmetic::Reinterpret, type, bits);
  std::vector<Value> parts;
  for (std::int64_t index = 0; index < (type->has_fields() ? std::ssize(type->fields) : type->count);
       ++index) {
    const Value offset{types.u64,
                       8 * (type->has_fields() ? type->fields[index].offset : index * type->element->bytes)};
    parts.push_back(unpack(calculate(Arithmetic::ShiftRight, bits.type, bits, offset),
                           type->has_fields() ? type->fields[index].type : type->element));
  }
  return parts.empty() ? zero_of(type) : Value{.type = type, .parts = Parts(std::move(parts))};
}

}  // namespace wsesim::csl
