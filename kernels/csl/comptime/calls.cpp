// Calls: run at compile time, expanded in place, or made to an instance of the function at run time. Values
// cross a run-time call as their leaves, with an address for each array.
#include <algorithm>

#include "kernels/csl/comptime/evaluator.hpp"

namespace wsesim::csl {
namespace {

// Stands for any run-time value of the type.
Value passed(const Type* type) { return {.type = type, .ir = 1}; }

}  // namespace

Value Evaluator::call(const Value& callee, std::vector<Value> arguments) {
  const bool is_pointer = callee.type->points_to(Type::Kind::Function);
  expect(callee, is_pointer || callee.type->kind == Type::Kind::Function, "a function");
  if (callee.is_known() && callee.target != nullptr) {
    const Function& function = callee.as<Function>();
    return stage == Stage::Layout && is_comptime() ? call_in_layout(function, arguments)
                                                   : call_function(function, arguments);
  }
  const Type& signature = is_pointer ? *callee.type->element : *callee.type;
  if (arguments.size() != signature.fields.size())
    fail("this function takes {} arguments, but {} are given", signature.fields.size(), arguments.size());
  for (std::size_t index = 0; index < arguments.size(); ++index)
    arguments[index] = coerce(std::move(arguments[index]), signature.fields[index].type);
  arguments.push_back(callee);
  return emit_call(signature.element, arguments, -1);
}

Value Evaluator::call_in_layout(const Function& function, std::vector<Value>& arguments) {
  Value* remembered = remembered_.result_of(function, arguments);
  if (remembered != nullptr && remembered->type != nullptr) return *remembered;
  const std::int64_t effects_before = effects_;
  Value result = call_function(function, arguments);
  if (remembered != nullptr && effects_ == effects_before) *remembered = result;
  return result;
}

// A parameter's type may depend on those before it.
void Evaluator::bind_parameters(std::vector<Value>& arguments) {
  for (std::size_t index = 0; index < arguments.size(); ++index) {
    const Node& parameter = now_->node[index + 3];
    Value& argument = arguments[index];
    if (parameter.children[0] != nullptr) argument = coerce(std::move(argument), evaluate_type(parameter[0]));
    if (parameter.has(Node::kComptime) && !argument.is_known())
      fail("the argument '{}' must be known at compile time", parameter.text);
    bind(parameter, argument);
  }
}

Value Evaluator::call_function(const Function& function, std::vector<Value>& arguments) {
  const Node& node = *function.node;
  const auto parameters = node.from(3);
  if (arguments.size() != parameters.size())
    fail("'{}' takes {} arguments, but {} are given", node.text, parameters.size(), arguments.size());
  const Position call_site = here();
  std::vector<Value> run_time_arguments;
  const Type* result = nullptr;
  Value expanded;
  bool has_left = false;
  {
    Activation callee(*this, *function.module, node, is_comptime());
    bind_parameters(arguments);
    result = callee.result = evaluate_type(node[0]);

    bool is_expanded = callee.is_comptime || node.has(Node::kInline);
    if (!is_expanded) {
      const bool gives_value = result != types.void_type;
      const bool are_known = std::ranges::all_of(arguments, &Value::is_known);
      callee.is_comptime = gives_value && result->is_comptime_only;
      for (std::size_t index = 0; index < arguments.size(); ++index) {
        const Node& parameter = *parameters[index];
        if (parameter.has(Node::kComptime) || !arguments[index].type->is_comptime_only) continue;
        is_expanded = true;
        callee.is_comptime |= parameter.children[0] != nullptr && gives_value && are_known;
      }
      is_expanded |= callee.is_comptime;
    }
    if (is_expanded) {
      arguments.clear();
      try {
        expanded = expand(callee);
      } catch (CompileError& error) {
        error.add_note(call_site, "called from here");
        throw;
      }
      has_left = callee.has_left;
    }
  }
  if (has_left) now_->has_left = true;
  if (expanded.type != nullptr) return expanded;

  for (std::size_t index = 0; index < arguments.size(); ++index) {
    if (parameters[index]->has(Node::kComptime)) {
      pinned(arguments[index]);
    } else {
      run_time_arguments.push_back(std::exchange(arguments[index], passed(arguments[index].type)));
    }
  }
  return emit_call(result, run_time_arguments, instance_of(function, std::move(arguments), result));
}

Value Evaluator::expand(Activation& callee) {
  evaluate(callee.node[1]);
  if (!callee.has_left && callee.result != types.void_type) {
    if (callee.is_comptime) fail("'{}' ends without returning a value", callee.node.text);
    emit(ir::Op::Trap, types.void_type);
    callee.has_left = true;
  }
  return gather(0, callee.node, nothing());
}

Value Evaluator::return_from(const Node& node) {
  const Type* type = now_->result;
  if (type == nullptr) fail("this 'return' is in no function");
  const Value value = node.children[0] != nullptr ? evaluate_as(node[0], type) : coerce(nothing(), type);
  if (now_->is_expanded || now_->has_left) return leave(&now_->node, value);

  const bool outer = std::exchange(now_->is_comptime, false);
  std::vector<Value> leaves;
  if (type != types.void_type) flatten(value, leaves);
  for (Value& leaf : leaves) {
    if (leaf.type->kind != Type::Kind::Array || leaf.is_known()) continue;
    // The frame is about to go, so the array waits elsewhere until the caller has copied it.
    Storage& kept = storages_.emplace_back(Storage{zero_of(leaf.type), "a result", node.at});
    kept.escapes = true;
    const Value address{.type = types.pointer(leaf.type), .target = &kept};
    store(address, leaf, &kept);
    leaf = address;
  }
  emit(ir::Op::Return, types.void_type, leaves);
  now_->is_comptime = outer;
  now_->has_left = true;
  return {types.no_return};
}

// Without an instance, the last argument is the function's address.
Value Evaluator::emit_call(const Type* result, std::span<const Value> arguments, int instance) {
  std::vector<Value> leaves;
  for (const Value& argument : arguments) flatten(argument, leaves);
  const Value made =
      emit(instance < 0 ? ir::Op::CallPointer : ir::Op::Call, types.u16, leaves, std::max(instance, 0));
  if (result == types.void_type) return nothing();
  int next = 0;
  return own(assemble(result, [&](const Type* leaf) { return emit(ir::Op::Result, leaf, {made}, next++); }));
}

int Evaluator::instance_of(const Function& function, std::vector<Value> arguments, const Type* result) {
  const auto [first, last] = instances_by_function_.equal_range(&function);
  for (auto each = first; each != last; ++each) {
    count_steps(1);
    if (std::ranges::equal(instances_[each->second].arguments, arguments, are_equal)) return each->second;
  }
  const int instance = static_cast<int>(instances_.size());
  instances_.push_back({&function, std::move(arguments), result, here(), instance_});
  instances_by_function_.emplace(&function, instance);
  code.module.functions.emplace_back();
  return instance;
}

int Evaluator::root_instance(const Function& function) {
  const Type& type = *function.type;
  const auto is_early = [](const Type::Field& parameter) { return parameter.type->is_comptime_only; };
  if (type.element == nullptr || std::ranges::any_of(type.fields, is_early) ||
      (type.element->is_comptime_only && type.element != types.void_type))
    fail("'{}' is generic or has a compile-time type, so it has no address", function.node->text);
  std::vector<Value> arguments;
  for (const Type::Field& parameter : type.fields) arguments.push_back(passed(parameter.type));
  const int instance = instance_of(function, std::move(arguments), type.element);
  code.module.functions[instance].is_root = true;
  return instance;
}

Entry Evaluator::entry_of(const Value& value) {
  const bool is_function =
      value.type->kind == Type::Kind::Function || value.type->points_to(Type::Kind::Function);
  expect(value, is_function && value.target != nullptr, "the name of a function or a task");
  const Function& function = value.as<Function>();
  Entry entry{std::string(function.node->text), root_instance(function), {}, user_position()};
  for (const Type::Field& parameter : function.type->fields) {
    if (!parameter.type->is_scalar())
      fail("'{}' cannot take a '{}' from outside", entry.name, name_of(parameter.type));
    entry.parameters.push_back(parameter.type->scalar);
  }
  return entry;
}

void Evaluator::write_instance(int index) {
  const Instance& instance = instances_[index];
  const Node& node = *instance.function->node;
  ir::Function made{
      .name = std::string(node.text), .may_be_inlined = !node.has(Node::kNoInline), .is_written = true};
  function_ = &made;
  instance_ = index;
  block_ = 0;
  try {
    node_ = &node;
    Activation activation(*this, *instance.function->module, node, false);
    activation.result = instance.result;
    activation.is_expanded = false;
    for (std::size_t parameter = 3; const Value& argument : instance.arguments) {
      const auto next = [&](const Type* leaf) {
        return emit(ir::Op::Parameter, leaf, {}, made.parameters++);
      };
      bind(node[parameter++], argument.ir == 0 ? argument : assemble(argument.type, next));
    }
    const bool gives_value = instance.result != types.void_type;
    made.results = gives_value ? instance.result->leaves : 0;
    evaluate(node[1]);
    if (!activation.has_left) emit(gives_value ? ir::Op::Trap : ir::Op::Return, types.void_type);
  } catch (CompileError& error) {
    for (int each = index; each >= 0 && instances_[each].first_caller >= 0;
         each = instances_[each].first_caller)
      error.add_note(instances_[each].first_call, "called from here");
    note_imports(error, instance.function->module);
    throw;
  }
  made.is_root = code.module.functions[index].is_root;
  made.is_pointed_to = code.module.functions[index].is_pointed_to;
  code.module.functions[index] = std::move(made);
  function_ = nullptr;
  instance_ = -1;
}

}  // namespace wsesim::csl
