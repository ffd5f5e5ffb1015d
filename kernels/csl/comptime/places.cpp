// Places, and the fields and elements in them: reading, writing and taking addresses.
#include "kernels/csl/comptime/evaluator.hpp"

namespace wsesim::csl {
namespace {

using Kind = Type::Kind;

}  // namespace

Place Evaluator::pointee(const Value& pointer) {
  return {.kind = Place::Kind::Memory,
          .type = pointer.type->element,
          .value = pointer,
          .within = pointer.storage(),
          .is_const = pointer.type->has(Node::kConst)};
}

Place Evaluator::place(const Node& node, Access access) {
  const Node* outer = std::exchange(node_, &node);
  Place result;
  if (node.kind == Node::Kind::Local) {
    result = local_place(node, access);
  } else if (node.kind == Node::Kind::Global) {
    result = global_place(now_->module, node.slot, access);
  } else if (node.kind == Node::Kind::Member) {
    check_stack();
    result = field_of(place(node[0], access), node.text, access, &node);
  } else if (node.kind == Node::Kind::Builtin && node.text == "@field" && node.children.size() == 2) {
    const std::string& name = string_of(evaluate_now(node[1]));
    result = field_of(place(node[0], access), name, access);
  } else if (node.kind == Node::Kind::Index) {
    check_stack();
    std::vector<Value> indices;
    for (const Node* index : node.from(1)) indices.push_back(evaluate(*index));
    result = element_of(place(node[0], access), indices, access);
  } else if (node.kind == Node::Kind::Dereference) {
    const Value pointer = evaluate(node[0]);
    expect(pointer, pointer.type->kind == Kind::Pointer && !pointer.type->has(Node::kMany),
           "a pointer to one value");
    result = pointee(pointer);
  } else {
    result = Place::of(evaluate(node));
  }
  node_ = outer;
  return result;
}

// A field of a struct, or an element of an array at a known index.
Place Evaluator::part_of(Place whole, std::int64_t index) {
  const Type& type = *whole.type;
  const bool is_array = type.kind == Kind::Array;
  const Type* part = is_array ? type.element : type.fields[index].type;
  const std::int64_t offset = is_array ? index * part->bytes : type.fields[index].offset;
  if (whole.kind == Place::Kind::Constant && is_array && whole.value.ir != 0) whole = in_memory(whole);
  if (type.kind == Kind::Packed || whole.packed_in != nullptr) {
    if (whole.packed_in == nullptr) whole.packed_in = &type;
    whole.shift += static_cast<int>(type.kind == Kind::Packed ? offset : 8 * offset);
  } else if (whole.kind == Place::Kind::Constant) {
    whole.value = Value(whole.value.parts[index]);
    part = whole.value.type;
  } else if (whole.kind == Place::Kind::Cell) {
    whole.cell = &change_part(*whole.cell, index);
  } else if (whole.kind == Place::Kind::Variables) {
    whole.first_variable += type.fields[index].first_leaf;
  } else {
    whole.value = offset_by(whole.value, integer(offset), whole.value.type);
  }
  whole.type = part;
  return whole;
}

Place Evaluator::field_of(Place object, std::string_view name, Access access, const Node* cache) {
  if (object.type->kind == Kind::AnyStruct) object.type = read(object).type;
  if (object.type == types.module) {
    auto& module = const_cast<Module&>(read(object).as<Module>());
    const auto found = module.tree->global_by_name.find(name);
    if (found != module.tree->global_by_name.end()) return global_place(module, found->second, access);
    if (module.tree->file->is_library)
      refuse(fmt::format("'{}' of the library {}", name, module.tree->file->path));
    fail("{} declares no '{}'", module.tree->file->path, name);
  }
  if (object.type == types.type) {
    const Type* type = type_of(read(object));
    const int member = type->kind == Kind::Enum ? type->find_field(name) : -1;
    if (member < 0) fail("the type '{}' has no member '{}'", name_of(type), name);
    return Place::of({type, type->fields[member].offset});
  }
  if (object.type->kind == Kind::Pointer && !object.type->has(Node::kMany)) object = pointee(read(object));
  const Type* type = object.type;
  if (cache != nullptr && cache->cached_for == type) return part_of(std::move(object), cache->cached_index);
  const int index = type->has_fields() || type->kind == Kind::Packed ? type->find_field(name) : -1;
  if (index < 0) fail("'{}' has no field '{}'", name_of(type), name);
  if (cache != nullptr) std::tie(cache->cached_for, cache->cached_index) = std::pair(type, index);
  return part_of(std::move(object), index);
}

Place Evaluator::element_of(Place array, std::span<const Value> indices, Access access) {
  if (array.type->kind == Kind::AnyStruct) array.type = read(array).type;
  const bool is_many = array.type->kind == Kind::Pointer && array.type->has(Node::kMany);
  if (is_many || array.type->points_to(Kind::Array)) array = pointee(read(array));
  const Type& type = *array.type;
  const bool is_tuple = !is_many && type.is_tuple();
  if (!is_many && !is_tuple && type.kind != Kind::Array)
    fail("a value of type '{}' cannot be indexed", name_of(&type));
  const std::size_t rank = is_many || is_tuple ? 1 : type.dimensions.size();
  if (indices.size() != rank) fail("this takes {} indices, but {} are given", rank, indices.size());
  if (is_tuple)
    return part_of(std::move(array), integer_of(indices[0], 0, std::ssize(type.fields) - 1, "the index"));

  Value index;
  for (std::size_t axis = 0; axis < rank; ++axis) {
    const Value along = untyped(indices[axis]);
    const std::int64_t size = is_many ? 0 : type.dimensions[axis];
    // The address just past the end is a valid one.
    const std::int64_t beyond = size + (access == Access::Address ? 1 : 0);
    if (!is_many && along.is_known()) {
      if (along.bits < 0 || along.bits >= beyond)
        fail("the index {} is outside '{}'", decimal(along.bits), name_of(&type));
      if (code.formulas.varies(along.formula)) code.formulas.require_index(along.formula, beyond);
    }
    index =
        axis == 0 ? along : binary(Operator::Add, binary(Operator::Multiply, index, integer(size)), along);
  }

  const bool is_table =
      array.kind == Place::Kind::Constant && array.packed_in == nullptr && array.value.is_known();
  if (is_table && access == Access::Read && code.formulas.varies(index.formula) &&
      type.element->is_number()) {
    Formulas::Table table;
    for (std::int64_t each = 0; each < type.count; ++each)
      table.emplace_back(array.value.parts[each].formula, array.value.parts[each].bits);
    count_steps(type.count / 4);
    Value element = array.value.parts[static_cast<std::int64_t>(index.bits)];
    element.formula = code.formulas.looked_up(std::move(table), index.formula);
    return Place::of(std::move(element));
  }
  if (index.is_known() && (array.kind != Place::Kind::Memory || array.packed_in != nullptr) &&
      index.bits < type.count)
    return part_of(std::move(array), static_cast<std::int64_t>(pinned(index).bits));
  if (array.packed_in != nullptr && access == Access::Read) array = Place::of(read(array));
  array = in_memory(array);
  array.type = is_many ? &type : type.element;
  array.value =
      offset_by(array.value, binary(Operator::Multiply, index, integer(array.type->bytes)), array.value.type);
  return array;
}

Place Evaluator::in_memory(const Place& place) {
  if (place.packed_in != nullptr) fail("a field of a union or a packed struct has no address");
  if (place.kind == Place::Kind::Memory) return place;
  if (place.kind != Place::Kind::Constant)
    fail("this has no address, so it can be indexed only at compile time");
  if (place.type->is_comptime_only)
    fail("a value of type '{}' has no address, and is indexed only at compile time", name_of(place.type));
  Value address;
  if (place.type->kind == Kind::Array) {
    address = array_address(place.value);
  } else if (place.value.is_known()) {
    address = {.type = types.pointer(place.type),
               .target = &storages_.emplace_back(Storage{place.value, "a constant", here(), true})};
  } else {
    address = reserve_in_frame(place.type);
    store(address, place.value, nullptr);
  }
  return {Place::Kind::Memory, place.type, address, nullptr, 0, address.storage(), true};
}

Value Evaluator::address_of(const Place& place) {
  if (place.type->kind == Kind::Function) {
    if (place.type->element == nullptr) fail("a generic function has no address");
    return read(place).retyped(types.pointer(place.type));
  }
  const Place stored = in_memory(place);
  if (stored.within != nullptr) stored.within->escapes = true;
  return stored.value.retyped(types.pointer(place.type, stored.is_const ? Node::kConst : 0));
}

Value Evaluator::tensor_address(const Node& node) {
  const Place found = place(node, Access::Address);
  if (found.type->kind == Kind::Array) return address_of(found);
  Value pointer = read(found);
  expect(pointer, pointer.type->kind == Kind::Pointer, "an array or a pointer");
  return pointer;
}

Value Evaluator::read(const Place& place) {
  const Type* type = place.packed_in != nullptr ? place.packed_in : place.type;
  Value value;
  switch (place.kind) {
    case Place::Kind::Constant: value = place.value; break;
    case Place::Kind::Cell: value = *place.cell; break;
    case Place::Kind::Memory: value = load(place.value, type, place.within); break;
    case Place::Kind::Variables: {
      int variable = place.first_variable;
      value = assemble(type, [&](const Type* leaf) { return emit(ir::Op::Read, leaf, {}, variable++); });
    }
  }
  if (place.packed_in == nullptr) return value;
  return unpack(calculate(Arithmetic::ShiftRight, type, value, integer(place.shift)), place.type);
}

void Evaluator::write(const Place& place, const Value& value) {
  if (place.is_const) fail("this is constant, and cannot be assigned to");
  if (place.packed_in != nullptr) {
    Place whole = place;
    whole.type = std::exchange(whole.packed_in, nullptr);
    const std::uint64_t mask = Scalar{.bits = static_cast<std::uint8_t>(place.type->bits())}.wrap(~0ULL)
                               << place.shift;
    const Value rest = calculate(Arithmetic::And, whole.type, read(whole), {types.u64, ~mask});
    const Value field = calculate(Arithmetic::ShiftLeft, whole.type, pack(value), integer(place.shift));
    write(whole, calculate(Arithmetic::Or, whole.type, rest, field));
  } else if (place.kind == Place::Kind::Cell) {
    if (!value.is_known()) fail("a compile-time variable cannot take a run-time value");
    *place.cell = value;
  } else if (place.kind == Place::Kind::Memory) {
    store(place.value, value, place.within);
  } else {
    std::vector<Value> leaves;
    flatten(value, leaves);
    for (int variable = place.first_variable; const Value& leaf : leaves)
      emit(ir::Op::Write, leaf.type, {leaf}, variable++);
  }
}

}  // namespace wsesim::csl
