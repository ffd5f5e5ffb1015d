#include "kernels/csl/comptime/evaluator.hpp"

#include <algorithm>

#include "kernels/csl/comptime/builtins/builtin.hpp"

namespace wsesim::csl {
namespace {

const Node kNowhere;

// Sets a variable while it lives.
template <class T>
class Override {
 public:
  Override(T& variable, T value) : variable_(variable), outer_(std::exchange(variable, value)) {}
  Override(const Override&) = delete;
  ~Override() { variable_ = outer_; }

 private:
  T& variable_;
  T outer_;
};

}  // namespace

Evaluator::Evaluator(Workspace& shared, Layout& plan)
    : workspace(shared),
      types(shared.types),
      layout(plan),
      node_(&kNowhere),
      stack_base_(static_cast<const char*>(__builtin_frame_address(0))) {}

Evaluator::Activation::Activation(Evaluator& owner_of_all, Module& owner, const Node& code, bool comptime)
    : evaluator(owner_of_all),
      caller(evaluator.now_),
      call_site(evaluator.node_),
      module(owner),
      node(code),
      locals(code.frame_size),
      is_comptime(comptime) {
  if (const int limit = evaluator.workspace.options.limits.call_depth; evaluator.call_depth_ > limit)
    evaluator.fail("compile-time calls are nested more than {} deep. --comptime-func-depth-limit sets that",
                   limit);
  evaluator.count_steps(1 + code.frame_size / 16);
  ++evaluator.call_depth_;
  evaluator.now_ = this;
}

Evaluator::Activation::~Activation() {
  --evaluator.call_depth_;
  evaluator.now_ = caller;
  evaluator.node_ = call_site;
}

void Evaluator::raise(CompileError::Blame blame, fmt::string_view format, fmt::format_args args) const {
  throw CompileError(here(), fmt::vformat(format, args), blame);
}

void Evaluator::refuse(std::string_view what) const {
  raise(CompileError::Blame::Use, "{} is not supported", fmt::make_format_args(what));
}

Position Evaluator::user_position() const {
  const Node* node = node_;
  for (const Activation* each = now_;
       each != nullptr && node->at.file != nullptr && node->at.file->is_library; each = each->caller)
    node = each->call_site;
  return node->at.file != nullptr ? node->at : here();
}

void Evaluator::count_steps(std::int64_t steps) {
  steps_ += steps;
  if (steps_ > workspace.options.limits.steps)
    fail("compile-time evaluation has taken over {} steps. Is a loop endless?",
         workspace.options.limits.steps);
}

void Evaluator::check_stack() const {
  constexpr std::ptrdiff_t kMostBytes = 6 << 20;  // Of the usual 8 MB.
  if (stack_base_ - static_cast<const char*>(__builtin_frame_address(0)) > kMostBytes)
    fail("this is nested too deeply");
}

Value Evaluator::evaluate(const Node& node) {
  // Leaves and constants are most of what a layout evaluates.
  if (node.kind == Node::Kind::Integer) return integer(node.integer);
  if (node.kind == Node::Kind::Local) {
    const Local& local = now_->locals[node.slot];
    if (local.kind <= Place::Kind::Cell && local.value.type != nullptr) return local.value;
  }
  const Node* outer = std::exchange(node_, &node);
  check_stack();
  Value result = dispatch(node);
  node_ = outer;
  return result;
}

Value Evaluator::dispatch(const Node& node) {
  using enum Node::Kind;
  switch (node.kind) {
    case Float: return {types.comptime_float, float_bits(kDouble, node.real)};
    case String:
      if (node.cached_for == nullptr) node.cached_for = &workspace.intern(node.text);
      return {.type = types.string, .target = node.cached_for};
    case Predefined: return predefined(node);
    case Global:
      if (now_->module.tree->globals[node.slot]->has(Node::kConst)) {
        const Value& value = global(now_->module, node.slot).storage.value;
        if (value.type != nullptr) return value;
      }
      [[fallthrough]];
    case Local:
    case Member:
    case Index:
    case Dereference: return read(place(node, Access::Read));
    case AddressOf: return address_of(place(node[0], Access::Address));
    case Call: {
      const Value callee = evaluate(node[0]);
      std::vector<Value> arguments;
      arguments.reserve(node.children.size() - 1);
      for (const Node* argument : node.from(1)) arguments.push_back(evaluate(*argument));
      return call(callee, std::move(arguments));
    }
    case Builtin: return call_builtin(*this, node);
    case Unary: return unary(node.op, evaluate(node[0]));
    case Binary: {
      const Value left = evaluate(node[0]);
      return binary(node.op, left, evaluate(node[1]));
    }
    case And:
    case Or: return logical(node);
    case Assign: assign(node); break;
    case Variable: declare(node); break;
    case If: return conditional(node);
    case While: return while_loop(node);
    case For: return for_loop(node);
    case Switch: return choose(node);
    case Block: return block(node);
    case Break: return leave(node.target, node.children[0] != nullptr ? evaluate(node[0]) : nothing());
    case Continue: return leave(node.target, nothing(), true);
    case Return: return return_from(node);
    case Comptime: return evaluate_now(node[0]);
    case Literal: return literal(node);
    case TensorAccess: return tensor_access(node);
    default: return type_expression(node);
  }
  return nothing();
}

Value Evaluator::predefined(const Node& node) {
  if (node.cached_for == nullptr) {
    const auto direction = std::ranges::find(kDirectionNames, node.text);
    if (direction != kDirectionNames.end()) {
      node.cached_for = types.direction;
      node.cached_index = static_cast<int>(direction - kDirectionNames.begin());
    } else if (node.text == "true" || node.text == "false") {
      node.cached_for = types.boolean;
      node.cached_index = node.text == "true" ? 1 : 0;
    } else {
      node.cached_for = types.named(node.text);
    }
  }
  const auto* type = static_cast<const Type*>(node.cached_for);
  if (type != nullptr) return node.cached_index < 0 ? type_value(type) : Value{type, node.cached_index};
  const bool names_integer = node.text.size() > 1 && (node.text[0] == 'i' || node.text[0] == 'u') &&
                             node.text.find_first_not_of("0123456789", 1) == std::string_view::npos;
  if (names_integer) refuse(fmt::format("{}, an integer type of more than 64 bits,", node.text));
  fail("'{}' is not declared", node.text);
}

Value Evaluator::evaluate_as(const Node& node, const Type* type) {
  Value value = evaluate(node);
  if (value.type == type || now_->has_left) return value;
  const Override at(node_, &node);
  return coerce(std::move(value), type);
}

Value Evaluator::evaluate_now(const Node& node) {
  const Override mode(now_->is_comptime, true);
  Value value = evaluate(node);
  if (!value.is_known()) throw CompileError(node.at, "this must be known at compile time");
  return value;
}

Value Evaluator::evaluate_aside(const Node& node) {
  ir::Function scratch;
  const Override function(function_, &scratch);
  const Override block(block_, 0);
  const Override mode(now_->is_comptime, false);
  const std::size_t arrivals = now_->arrivals.size();
  Value value = evaluate(node);
  if (now_->has_left || now_->arrivals.size() != arrivals) fail("control cannot leave this expression");
  return value;
}

const Type* Evaluator::evaluate_type(const Node& node) {
  const Value value = evaluate_now(node);
  const Override at(node_, &node);
  return type_of(value);
}

}  // namespace wsesim::csl
