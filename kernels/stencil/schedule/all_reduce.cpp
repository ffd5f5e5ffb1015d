#include "kernels/stencil/schedule/all_reduce.hpp"

namespace wsesim::stencil {
namespace {

// Consecutive totals of one kind, which one operation combines.
struct Totals {
  Opcode opcode;
  Operand values;
};

std::vector<Totals> totals_of(const Plan& plan, const Stage& stage) {
  std::vector<Totals> groups;
  for (const Output& output : stage.outputs) {
    const Opcode opcode = stage.nodes[output.root].kind == Node::Kind::Sum ? Opcode::Add : Opcode::Max;
    if (groups.empty() || groups.back().opcode != opcode)
      groups.push_back({opcode, plan.memory->scalars().slice(output.target, 0)});
    ++groups.back().values.loops[0].count;
  }
  return groups;
}

void add_hop(Script& script, const Lanes& lanes, const Tiling& tiling, Direction direction, Coord at,
             const Totals& totals) {
  const Lane any{direction, tiling};
  const int position = any.position(at);
  const int meeting = any.position(lanes.meeting);
  if (position > meeting || meeting == 0) return;
  const Lane& lane = lanes.between_neighbors(direction);
  const Operand to = position == meeting ? totals.values : send(*lane.outgoing(at));
  if (position == 0) return script.push_back({.to = to, .a = totals.values});
  script.push_back({.opcode = totals.opcode, .to = to, .a = totals.values, .b = receive(*lane.incoming(at))});
}

}  // namespace

Script clear_totals(const Plan& plan, const Stage& stage) {
  Script script;
  for (const auto& [opcode, values] : totals_of(plan, stage))
    script.push_back(
        {.to = values, .a = opcode == Opcode::Add ? 0.0F : -std::numeric_limits<float>::infinity()});
  return script;
}

Script all_reduce(const Plan& plan, const Stage& stage, Coord at) {
  const Lanes& lanes = plan.lanes;
  Script script;
  if (!lanes.broadcast) return script;
  for (const int axis : {0, 1}) {
    for (const Totals& totals : totals_of(plan, stage)) {
      for (const Direction direction : kLinkDirections) {
        if (axis_of(direction) == axis && (axis == 0 || at.x == lanes.meeting.x))
          add_hop(script, lanes, plan.tiling, direction, at, totals);
      }
    }
  }
  const Operand all =
      plan.memory->scalars().slice(stage.outputs.front().target, static_cast<int>(stage.outputs.size()));
  script.push_back(at == lanes.meeting ? Instruction{.to = send(*lanes.broadcast), .a = all}
                                       : Instruction{.to = all, .a = receive(*lanes.broadcast)});
  return script;
}

}  // namespace wsesim::stencil
