#include "kernels/stencil/schedule/lowering.hpp"

#include <fmt/core.h>

#include <cmath>
#include <map>

namespace wsesim::stencil {
namespace {

std::string scalar_name(const Workload& work, int scalar) {
  return work.scalars[scalar].name.empty() ? fmt::format("${}", scalar) : work.scalars[scalar].name;
}

std::string describe(const Value& value, const Workload& work, Triple order) {
  if (value.kind == Value::Kind::Constant) return fmt::format("{:.6g}", value.constant);
  if (value.kind == Value::Kind::Temporary) return fmt::format("%{}", value.index);
  if (value.kind == Value::Kind::Scalar || value.kind == Value::Kind::Total)
    return scalar_name(work, value.index);
  const std::string& name = work.fields[value.index].name;
  if (value.kind == Value::Kind::Output) return name + "'";
  if (value.offset == Triple{}) return name;
  Triple offset{};
  for (int axis = 0; axis < kAxes; ++axis) offset[order[axis]] = value.offset[axis];
  return work.dimensions == kAxes ? fmt::format("{}[{},{},{}]", name, offset[0], offset[1], offset[2])
                                  : fmt::format("{}[{},{}]", name, offset[0], offset[1]);
}

}  // namespace

std::vector<VectorOp> Lowered::all() const {
  std::vector<VectorOp> ops = before;
  ops.insert(ops.end(), arrivals.begin(), arrivals.end());
  ops.insert(ops.end(), after.begin(), after.end());
  return ops;
}

bool Lowered::may_write_in_place(int field) const {
  bool is_written = false;
  for (const VectorOp& op : all()) {
    for (const Value& source : op.sources()) {
      if (source.kind == Value::Kind::Read && source.index == field &&
          (is_written || source.offset != Triple{}))
        return false;
    }
    is_written = is_written || op.to == Value{Value::Kind::Output, field};
  }
  return true;
}

Value Value::of_leaf(const Workload& work, const Node& node) {
  if (node.kind == Node::Kind::Number) return number(node.number);
  if (node.kind == Node::Kind::Scalar) return {Kind::Scalar, node.index};
  return {work.fields[node.index].along ? Kind::Profile : Kind::Read, node.index, node.offset};
}

VectorOp VectorOp::of(Node::Kind kind, Value to, std::array<Value, 3> operands, const Box& region) {
  using enum Node::Kind;
  const auto [a, b, test] = operands;
  switch (kind) {
    case Negate: return {Opcode::Multiply, to, a, Value::number(-1), 0, region};
    case Add: return {Opcode::Add, to, a, b, 0, region};
    case Subtract: return {Opcode::Subtract, to, a, b, 0, region};
    case Multiply: return {Opcode::Multiply, to, a, b, 0, region};
    case Divide: return {Opcode::Divide, to, a, b, 0, region};
    case Max: return {Opcode::Max, to, a, b, 0, region};
    case Abs: return {Opcode::Absolute, to, a, {}, 0, region};
    case Sum: return {Opcode::Add, to, to, a, 0, region};
    case Maximum: return {Opcode::Max, to, to, a, 0, region};
    default: return {Opcode::Move, to, a, b, 0, region, kNoScalar, kind, test};
  }
}

Lowered lower_as_written(const Workload& work, const Stage& stage) {
  const std::vector<Box> regions = stage.node_regions();
  std::vector<Value> values;
  for (const Node& node : stage.nodes)
    values.push_back(node.left == kNoNode ? Value::of_leaf(work, node)
                                          : Value::temporary(static_cast<int>(values.size())));
  // The last operation of an update writes the field itself, unless its value is needed at more cells.
  std::vector<VectorOp> copies;
  for (const auto& [target, root, cells] : stage.outputs) {
    const Value output{stage.kind == Stage::Kind::Reduce ? Value::Kind::Total : Value::Kind::Output, target};
    if (values[root].kind == Value::Kind::Temporary && regions[root] == cells) {
      values[root] = output;
    } else {
      copies.push_back({Opcode::Move, output, values[root], {}, 0, cells});
    }
  }

  Lowered lowered;
  const auto emit = [&](const VectorOp& op) {
    const bool waits = !lowered.after.empty() || std::ranges::any_of(op.sources(), &Value::is_remote);
    (waits ? lowered.after : lowered.before).push_back(op);
  };
  const auto value = [&](int node) { return node == kNoNode ? Value{} : values[node]; };
  for (std::size_t index = 0; index < stage.nodes.size(); ++index) {
    const Node& node = stage.nodes[index];
    if (node.left == kNoNode || regions[index].empty()) continue;
    emit(VectorOp::of(node.kind, values[index], {value(node.left), value(node.right), value(node.test)},
                      regions[index]));
  }
  for (const VectorOp& copy : copies) emit(copy);
  share_temporaries(lowered);
  return lowered;
}

void share_temporaries(Lowered& lowered) {
  std::vector<Value*> mentions;  // In the order of execution, an operation's sources before its destination.
  for (auto* ops : {&lowered.before, &lowered.arrivals, &lowered.after}) {
    for (VectorOp& op : *ops) {
      for (Value* value : {&op.a, &op.b, &op.test, &op.to}) {
        if (value->kind == Value::Kind::Temporary) mentions.push_back(value);
      }
    }
  }
  std::map<int, const Value*> last_mention;
  for (const Value* value : mentions) last_mention[value->index] = value;

  std::map<int, int> assigned;
  std::set<int> unused;
  for (Value* value : mentions) {
    if (!assigned.contains(value->index)) {
      assigned[value->index] =
          unused.empty() ? lowered.temporaries++ : unused.extract(unused.begin()).value();
    }
    if (last_mention[value->index] == value) unused.insert(assigned[value->index]);
    value->index = assigned[value->index];
  }
}

std::string describe(const VectorOp& op, const Workload& work, Triple order) {
  const std::string to = describe(op.to, work, order);
  std::vector<std::string> of;
  for (const Value& source : op.sources()) {
    if (source.kind != Value::Kind::None) of.push_back(describe(source, work, order));
  }
  if (op.function) {
    constexpr std::array kForms{"sqrt({0})",  "exp({0})",   "{0} < {1}",
                                "{0} <= {1}", "{0} == {1}", "select({2}, {0}, {1})"};
    of.resize(3);
    const char* form = kForms[static_cast<int>(*op.function) - static_cast<int>(Node::Kind::Sqrt)];
    return fmt::format("{} = {}  (a scalar loop)", to, fmt::format(fmt::runtime(form), of[0], of[1], of[2]));
  }
  switch (op.opcode) {
    case Opcode::Move: return fmt::format("{} = {}", to, of[0]);
    case Opcode::Add: return fmt::format("{} = {} + {}", to, of[0], of[1]);
    case Opcode::Subtract: return fmt::format("{} = {} - {}", to, of[0], of[1]);
    case Opcode::Multiply: return fmt::format("{} = {} * {}", to, of[0], of[1]);
    case Opcode::Divide: return fmt::format("{} = {} / {}", to, of[0], of[1]);
    case Opcode::Max: return fmt::format("{} = max({}, {})", to, of[0], of[1]);
    case Opcode::Absolute: return fmt::format("{} = abs({})", to, of[0]);
    default:
      return fmt::format("{} = {} {} {:.6g} * {}{}", to, of[0], op.factor < 0 ? '-' : '+',
                         std::abs(op.factor),
                         op.scalar == kNoScalar ? "" : scalar_name(work, op.scalar) + " * ", of[1]);
  }
}

}  // namespace wsesim::stencil
