// Local and global variables: where each lives, and its declaration and assignment.
#include "kernels/csl/comptime/evaluator.hpp"

namespace wsesim::csl {

Place Evaluator::local_place(const Node& node, Access access) {
  Local& local = now_->locals[node.slot];
  switch (local.kind) {
    case Place::Kind::Variables:
      return {.kind = local.kind, .type = local.type, .first_variable = local.first_variable};
    case Place::Kind::Memory:
      return {.kind = local.kind, .type = local.type, .value = local.value, .within = local.value.storage()};
    case Place::Kind::Cell:
      if (access == Access::Read) break;
      if (access == Access::Write && local.branch_depth != now_->branch_depth)
        fail("the compile-time variable '{}' cannot be changed under a run-time condition", node.text);
      return {.kind = local.kind, .type = local.type, .cell = &local.value};
    default: break;
  }
  if (local.value.type == nullptr) fail("'{}' has no value here", node.text);
  return Place::of(local.value);
}

Place Evaluator::global_place(Module& module, int index, Access access) {
  Module::Global* found = &global(module, index);
  if (found->storage.value.type == nullptr) found = find_definition(*found, *module.tree->globals[index]);
  Storage& storage = found->storage;
  const Type* type = storage.value.type;
  if (storage.is_const && (access != Access::Address || type->is_comptime_only))
    return Place::of(storage.value);
  if (type->is_comptime_only && !is_comptime())
    fail("the variable '{}' needs a run-time type in place of '{}'", storage.name, name_of(type));
  return {Place::Kind::Memory, type, {.type = types.pointer(type), .target = &storage}, nullptr, 0, &storage,
          storage.is_const};
}

void Evaluator::assign(const Node& node) {
  Value value = evaluate(node[1]);
  if (now_->has_left || (node[0].kind == Node::Kind::Predefined && node[0].text == "_")) return;
  const Place to = place(node[0], Access::Write);
  if (node.op != Operator::None) value = binary(node.op, read(to), value);
  write(to, to.is_const ? value : coerce(std::move(value), to.type));
}

void Evaluator::declare(const Node& node) {
  const Type* type = node.children[0] != nullptr ? evaluate_type(node[0]) : nullptr;
  const bool is_early = is_comptime() || node.has(Node::kComptime);
  Value value;
  if (node.children[1] != nullptr) {
    const bool outer = std::exchange(now_->is_comptime, is_early);
    value = type != nullptr ? evaluate_as(node[1], type) : evaluate(node[1]);
    now_->is_comptime = outer;
    if (now_->has_left) return;
    if (type == nullptr) type = value.type;
  }
  if (node.has(Node::kConst)) return bind(node, is_early ? std::move(value) : own(value));

  const bool has_address = node.has(Node::kAddressTaken) ||
                           (node.has(Node::kPartAddressTaken) && type->kind != Type::Kind::Pointer);
  if (!is_early && type->is_comptime_only) {
    if (type != types.comptime_int || value.is_known())
      fail("a run-time variable cannot have the type '{}'. Give it a type, or make it comptime",
           name_of(type));
    type = types.u16;  // A loop's index, or a literal that is shifted.
    value = coerce(value, type);
  }
  Local& local = now_->locals[node.slot];
  local = {.type = type, .branch_depth = now_->branch_depth};
  if (is_early) {
    if (value.type == nullptr && type->is_comptime_only && !type->is_scalar() &&
        type->kind != Type::Kind::AnyStruct)
      fail("a variable of type '{}' needs a value", name_of(type));
    if (value.type == nullptr)
      value = type->kind == Type::Kind::AnyStruct ? struct_value({}, {}) : zero_of(type);
    if (!value.is_known()) fail("a compile-time variable cannot take a run-time value");
    const bool is_stored = has_address && !type->is_comptime_only;
    local.kind = is_stored ? Place::Kind::Memory : Place::Kind::Cell;
    local.value =
        !is_stored
            ? std::move(value)
            : Value{.type = types.pointer(type),
                    .target = &storages_.emplace_back(Storage{
                        .value = value, .name = std::string(node.text), .at = node.at, .is_comptime = true})};
    return;
  }
  if (has_address || type->has_array) {
    const std::int64_t alignment =
        node.children[2] != nullptr ? integer_of(evaluate_now(node[2]), 1, 16, "a local's alignment") : 0;
    local.kind = Place::Kind::Memory;
    local.value = reserve_in_frame(type, static_cast<int>(alignment));
  } else {
    local.kind = Place::Kind::Variables;
    local.first_variable = new_variables(type->leaves);
    if (value.type == nullptr) value = zero_of(type);
  }
  if (value.type != nullptr) write(local_place(node, Access::Write), value);
}

}  // namespace wsesim::csl
