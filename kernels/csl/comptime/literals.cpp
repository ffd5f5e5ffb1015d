// Expressions that make structs, arrays and types.
#include <algorithm>

#include "kernels/csl/comptime/evaluator.hpp"

namespace wsesim::csl {

Value Evaluator::literal(const Node& node) {
  const Type* type = node.children[0] != nullptr ? evaluate_type(node[0]) : nullptr;
  const auto items = node.from(1);
  const bool is_named = !items.empty() && items[0]->kind == Node::Kind::Field;
  const bool is_array = type != nullptr && type->kind == Type::Kind::Array && !is_named;
  if (is_array && std::ssize(items) != type->count)
    fail("'{}' has {} elements, but {} are given", name_of(type), type->count, items.size());

  std::vector<Value> values;
  values.reserve(items.size());
  for (const Node* item : items) {
    values.push_back(is_array ? evaluate_as(*item, type->element) : evaluate(is_named ? (*item)[0] : *item));
    if (now_->has_left) return values.back();
  }
  if (is_array)
    return values.empty() ? zero_of(type) : Value{.type = type, .parts = Parts(std::move(values))};

  const auto* shape = static_cast<const Type*>(node.cached_for);
  Value result;
  if (shape != nullptr && std::ranges::equal(shape->fields, values, {}, &Type::Field::type, &Value::type)) {
    result = {.type = shape, .parts = Parts(std::move(values))};
  } else {
    std::vector<std::string_view> names;
    if (is_named) std::ranges::transform(items, std::back_inserter(names), &Node::text);
    result = struct_value(names, std::move(values));
    node.cached_for = result.type;
  }
  return type == nullptr ? result : coerce(std::move(result), type);
}

// The functions on types and values recurse into their parts.
const Type* Evaluator::checked(const Type* type) const {
  constexpr int kDeepest = 100;
  constexpr int kMostLeaves = 1 << 20;
  constexpr std::int64_t kMostBytes = std::int64_t{1} << 30;
  if (type->nesting > kDeepest) fail("this type is nested more than {} deep", kDeepest);
  if (type->bytes > kMostBytes || type->leaves > kMostLeaves) {
    throw CompileError(here(),
                       fmt::format("a value of type '{}' does not fit in any PE's SRAM", name_of(type)),
                       CompileError::Blame::Program, ExitCode::DoesNotFit);
  }
  return type;
}

const Type* Evaluator::array_type(const Node& node) {
  constexpr std::int64_t kMostElements = std::int64_t{1} << 31;
  const Type* element = evaluate_type(node[0]);
  if (element->kind == Type::Kind::Array) fail("there are no arrays of arrays: write the sizes as [2, 3]");
  std::vector<std::int64_t> dimensions;
  Wide count = 1;
  for (const Node* size : node.from(1)) {
    const Value value = evaluate_now(*size);
    dimensions.push_back(integer_of(value, 0, std::numeric_limits<std::int64_t>::max(), "an array's size"));
    count = std::max<Wide>(count, 1) * dimensions.back();
    if (count > kMostElements) {
      throw CompileError(here(),
                         fmt::format("an array of {} elements does not fit in any PE's SRAM", decimal(count)),
                         CompileError::Blame::Program, ExitCode::DoesNotFit);
    }
  }
  return types.array(element, std::move(dimensions));
}

const Type* Evaluator::enum_type(const Node& node) {
  const Type* base = node.children[0] != nullptr ? evaluate_type(node[0]) : types.u16;
  if (base->kind != Type::Kind::Integer) fail("an enum is based on an integer type, not '{}'", name_of(base));
  std::vector<Type::Field> members;
  std::set<std::int64_t> taken;
  for (const Node* member : node.from(1)) {
    members.push_back({member->text});
    if (member->children[0] == nullptr) continue;
    members.back().offset = static_cast<std::int64_t>(pinned(coerce(evaluate_now((*member)[0]), base)).bits);
    if (!taken.insert(members.back().offset).second)
      throw CompileError(member->at, "another member has this value");
  }
  std::int64_t next = 0;
  for (std::size_t index = 0; index < members.size(); ++index) {
    if (node[index + 1].children[0] != nullptr) continue;
    while (taken.contains(next)) ++next;
    members[index].offset = static_cast<std::int64_t>(coerce(integer(next++), base).bits);
  }
  return types.enumeration(base, std::move(members), &node);
}

Value Evaluator::type_expression(const Node& node) {
  std::vector<Type::Field> fields;
  const Type* type = nullptr;
  switch (node.kind) {
    case Node::Kind::ArrayType: type = array_type(node); break;
    case Node::Kind::EnumType: type = enum_type(node); break;
    case Node::Kind::PointerType: type = types.pointer(evaluate_type(node[0]), node.flags); break;
    case Node::Kind::FunctionType:
      for (const Node* parameter : node.from(1)) fields.push_back({"", evaluate_type(*parameter)});
      type = types.function(evaluate_type(node[0]), std::move(fields), node.has(Node::kTask));
      break;
    default:
      for (const Node* field : node.children) fields.push_back({field->text, evaluate_type((*field)[0])});
      type = types.structure(std::move(fields), &node);
  }
  return type_value(checked(type));
}

// The indices are affine, so a step of each variable from zero shows its stride.
Value Evaluator::tensor_access(const Node& node) {
  const Node& access = node[0];
  const std::size_t loops = node.children.size() / 2;
  const Value base = tensor_address(access[0]);
  const Type& tensor = *base.type->element;
  const std::size_t rank = tensor.kind == Type::Kind::Array ? tensor.dimensions.size() : 1;
  if (access.children.size() - 1 != rank) fail("'{}' takes {} indices", name_of(&tensor), rank);

  const auto sum = [&](const Value& a, const Value& b) { return binary(Operator::Add, a, b); };
  const auto difference = [&](const Value& a, const Value& b) { return binary(Operator::Subtract, a, b); };
  const auto product = [&](const Value& a, const Value& b) { return binary(Operator::Multiply, a, b); };
  const auto element_at = [&](const auto& count_of) {
    for (std::size_t loop = 0; loop < loops; ++loop) bind(node[1 + 2 * loop], integer(count_of(loop)));
    Value element = untyped(evaluate(access[1]));
    for (std::size_t axis = 1; axis < rank; ++axis)
      element = sum(product(element, integer(tensor.dimensions[axis])), untyped(evaluate(access[axis + 1])));
    return element;
  };

  const Value offset = element_at([](std::size_t) { return 0; });
  std::vector<Value> extents(loops);
  std::vector<Value> jumps;
  Value inner_span = integer(0);
  Value expected = offset;
  for (std::size_t loop = loops; loop-- > 0;) {
    extents[loop] = untyped(evaluate(node[2 + 2 * loop]));
    const Value stride =
        difference(element_at([&](std::size_t each) { return each == loop ? 1 : 0; }), offset);
    jumps.push_back(difference(stride, inner_span));
    inner_span = sum(inner_span, product(stride, difference(extents[loop], integer(1))));
    expected = sum(expected, product(stride, integer(loop + 3)));
  }
  const Value probe = element_at([](std::size_t loop) { return loop + 3; });
  if (probe.is_known() && static_cast<std::uint16_t>(probe.bits - expected.bits) != 0)
    fail("the indices of a tensor access must be affine in its variables");
  constexpr std::array<std::string_view, 4> kNames{"base_address", "offset", "stride", "extent"};
  return struct_value(
      kNames, {base, offset, struct_value({}, std::move(jumps)), struct_value({}, std::move(extents))});
}

}  // namespace wsesim::csl
