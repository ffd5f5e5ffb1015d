#include "kernels/stencil/schedule/lowering.hpp"

#include <fmt/core.h>

#include <map>

namespace wsesim::stencil {
namespace {

Opcode opcode_of(Node::Kind kind) {
  switch (kind) {
    case Node::Kind::Add: return Opcode::Add;
    case Node::Kind::Subtract: return Opcode::Subtract;
    case Node::Kind::Divide: return Opcode::Divide;
    default: return Opcode::Multiply;
  }
}

std::string describe(const Value& value, const Workload& work, Triple order) {
  if (value.kind == Value::Kind::Constant) return fmt::format("{:.6g}", value.constant);
  if (value.kind == Value::Kind::Temporary) return fmt::format("%{}", value.index);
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

Lowered lower_as_written(const Workload& work, const Rotation& rotation) {
  const std::vector<Box> regions = work.node_regions();
  std::vector<Value> values;
  for (const Node& node : work.nodes) {
    values.push_back(node.kind == Node::Kind::Number ? Value::number(node.number)
                     : node.kind == Node::Kind::Read ? Value{Value::Kind::Read, node.field, node.offset}
                                                     : Value::temporary(static_cast<int>(values.size())));
  }
  // The last operation of an update writes the field itself, unless its value is needed at more cells.
  std::vector<VectorOp> copies;
  for (int field = 0; field < std::ssize(work.fields); ++field) {
    if (rotation.written_slot(field) == Rotation::kNotWritten) continue;
    const auto& [name, root, updated, initial] = work.fields[field];
    const Value output{Value::Kind::Output, field};
    if (values[root].kind == Value::Kind::Temporary && regions[root] == updated) {
      values[root] = output;
    } else if (!updated.empty()) {
      copies.push_back({Opcode::Move, output, values[root], {}, 0, updated});
    }
  }

  Lowered lowered;
  const auto emit = [&](const VectorOp& op) {
    const bool waits = !lowered.after.empty() || op.a.is_remote() || op.b.is_remote();
    (waits ? lowered.after : lowered.before).push_back(op);
  };
  for (std::size_t index = 0; index < work.nodes.size(); ++index) {
    const Node& node = work.nodes[index];
    if (node.left == kNoNode || regions[index].empty()) continue;
    const Value right = node.kind == Node::Kind::Negate ? Value::number(-1) : values[node.right];
    emit({opcode_of(node.kind), values[index], values[node.left], right, 0, regions[index]});
  }
  for (const VectorOp& copy : copies) emit(copy);
  share_temporaries(lowered);
  return lowered;
}

void share_temporaries(Lowered& lowered) {
  std::vector<Value*> mentions;  // In the order of execution, an operation's sources before its destination.
  for (auto* ops : {&lowered.before, &lowered.arrivals, &lowered.after}) {
    for (VectorOp& op : *ops) {
      for (Value* value : {&op.a, &op.b, &op.to}) {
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
  const std::string start = describe(op.to, work, order) + " = " + describe(op.a, work, order);
  if (op.opcode == Opcode::Move) return start;
  const std::string b = describe(op.b, work, order);
  switch (op.opcode) {
    case Opcode::Add: return start + " + " + b;
    case Opcode::Subtract: return start + " - " + b;
    case Opcode::Multiply: return start + " * " + b;
    case Opcode::Divide: return start + " / " + b;
    default:
      return fmt::format("{} {} {:.6g} * {}", start, op.factor < 0 ? '-' : '+', std::abs(op.factor), b);
  }
}

}  // namespace wsesim::stencil
