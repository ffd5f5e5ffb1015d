// Making compile-time values, and looking into them.
#include "kernels/csl/comptime/evaluator.hpp"

namespace wsesim::csl {

Value Evaluator::string_value(std::string_view text) {
  count_steps(std::ssize(text) / 8);
  return {.type = types.string, .target = &workspace.intern(text)};
}

Value Evaluator::struct_value(std::span<const std::string_view> names, std::vector<Value> values) {
  std::vector<Type::Field> fields;
  for (std::size_t index = 0; index < values.size(); ++index)
    fields.push_back({names.empty() ? "" : names[index], values[index].type});
  count_steps(std::ssize(values));
  return {.type = checked(types.structure(std::move(fields))), .parts = Parts(std::move(values))};
}

void Evaluator::expect(const Value& value, bool holds, std::string_view wanted) const {
  if (!holds) fail("expected {}, but found a value of type '{}'", wanted, name_of(value.type));
}

const Value& Evaluator::pinned(const Value& value) {
  if (!value.is_known()) fail("this must be known at compile time");
  code.formulas.pin(value.formula, value.bits);
  if (value.parts && stage != Stage::Layout) {
    for (const Value& part : value.parts.stored()) pinned(part);
  }
  return value;
}

std::int64_t Evaluator::integer_of(const Value& value, std::int64_t least, std::int64_t most,
                                   std::string_view what) {
  if (!value.type->is_integer()) fail("{} must be an integer, not '{}'", what, name_of(value.type));
  if (!value.is_known() || value.target != nullptr) fail("{} must be known at compile time", what);
  if (value.bits < least || value.bits > most)
    fail("{} must be from {} to {}, but is {}", what, least, most, decimal(value.bits));
  return static_cast<std::int64_t>(pinned(value).bits);
}

bool Evaluator::truth_of(const Value& value) {
  expect(value, value.type == types.boolean, "a bool");
  return pinned(value).bits != 0;
}

const std::string& Evaluator::string_of(const Value& value) const {
  expect(value, value.type == types.string, "a string");
  return value.as<std::string>();
}

const Type* Evaluator::type_of(const Value& value) const {
  expect(value, value.type == types.type, "a type");
  return &value.as<Type>();
}

}  // namespace wsesim::csl
