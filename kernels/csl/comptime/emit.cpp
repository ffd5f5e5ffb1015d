// Writing instructions into the function at hand.
#include "kernels/csl/comptime/evaluator.hpp"

namespace wsesim::csl {

Value Evaluator::emit(ir::Op op, const Type* type, std::span<const Value> operands, std::uint64_t number) {
  if (is_comptime()) fail("this cannot be evaluated at compile time");
  constexpr std::size_t kMostInstructions = 500'000;
  if (function_->instructions.size() > kMostInstructions) {
    throw CompileError(here(), "the code of this function does not fit in a PE's SRAM",
                       CompileError::Blame::Program, ExitCode::DoesNotFit);
  }
  const Scalar scalar = type->kind == Type::Kind::Array ? types.address
                        : type->scalar == kComptimeInt  ? kUntyped
                                                        : type->scalar;
  ir::Instruction made{.op = op, .type = scalar, .number = number, .at = user_position()};
  for (const Value& operand : operands) made.operands.push_back(reference_to(operand));
  return {.type = type, .ir = function_->append(block_, std::move(made))};
}

ir::Ref Evaluator::reference_to(const Value& value) {
  if (value.type->kind == Type::Kind::Array) return reference_to(array_address(value));
  if (value.ir != 0) return value.ir;
  if (!value.type->is_scalar())
    fail("a value of type '{}' must be known at compile time", name_of(value.type));
  const ir::LateValue late = late_value(value);
  if (late.formula != 0) {
    code.module.pe_constants.push_back(late);
    return emit(ir::Op::PeConstant, value.type, {}, code.module.pe_constants.size() - 1).ir;
  }
  const Value constant = emit(ir::Op::Constant, value.type, {}, late.type.wrap(late.bits));
  instruction(constant).symbol = late.symbol;
  instruction(constant).is_function = value.target != nullptr && late.symbol == ir::kNoSymbol;
  return constant.ir;
}

void Evaluator::flatten(const Value& value, std::vector<Value>& leaves) const {
  if (!value.type->has_fields()) return leaves.push_back(value);
  for (const Value& part : value.parts.stored()) flatten(part, leaves);
}

Value Evaluator::assemble(const Type* type, const std::function<Value(const Type*)>& next_leaf) {
  if (!type->has_fields()) return next_leaf(type);
  std::vector<Value> parts;
  for (const Type::Field& field : type->fields) parts.push_back(assemble(field.type, next_leaf));
  return {.type = type, .parts = Parts(std::move(parts))};
}

int Evaluator::new_variables(int count) {
  return std::exchange(function_->variables, function_->variables + count);
}

void Evaluator::jump(int block) {
  emit(ir::Op::Jump, types.void_type);
  function_->connect(block_, block);
}

std::pair<int, int> Evaluator::branch(const Value& condition) {
  emit(ir::Op::Branch, types.void_type, {condition});
  const int if_true = function_->add_block();
  const int if_false = function_->add_block();
  function_->connect(block_, if_true);
  function_->connect(block_, if_false);
  return {if_true, if_false};
}

}  // namespace wsesim::csl
