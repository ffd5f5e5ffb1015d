#include "kernels/stencil/language/stages.hpp"

#include <cmath>

#include "sim/core/error.hpp"
#include "sim/core/half.hpp"

namespace wsesim::stencil {
namespace {

using Kind = Node::Kind;

void add_pruned(Workload& work, Stage stage) {
  std::vector<int*> roots;
  for (Output& output : stage.outputs) roots.push_back(&output.root);
  prune(stage.nodes, roots);
  if (!roots.empty()) work.stages.push_back(std::move(stage));
}

// Makes `stage` compute a node for a new scalar, which takes the node's place in `nodes`.
void hand_over(Workload& work, Nodes& nodes, int node, Stage& stage, const Box& cells = {}) {
  stage.outputs.push_back({static_cast<int>(work.scalars.size()), node, cells});
  nodes[node] = {.kind = Kind::Scalar, .index = stage.outputs.back().target};
  work.scalars.emplace_back();
}

void add_sweep(Workload& work, Stage sweep) {
  std::vector<int*> roots;
  for (Output& output : sweep.outputs) roots.push_back(&output.root);
  prune(sweep.nodes, roots);
  std::vector<bool> is_uniform;
  for (const Node& node : sweep.nodes) {
    is_uniform.push_back(
        node.kind != Kind::Read && !node.is_reduction() &&
        std::ranges::all_of(node.operands(), [&](int of) { return of == kNoNode || is_uniform[of]; }));
  }
  Stage before{Stage::Kind::Assign, sweep.nodes};
  const auto hoist = [&](int node) {
    if (node != kNoNode && is_uniform[node] && sweep.nodes[node].left != kNoNode)
      hand_over(work, sweep.nodes, node, before);
  };
  for (std::size_t node = 0; node < is_uniform.size(); ++node) {
    if (!is_uniform[node]) std::ranges::for_each(sweep.nodes[node].operands(), hoist);
  }
  for (const Output& output : sweep.outputs) hoist(output.root);
  add_pruned(work, std::move(before));
  add_pruned(work, std::move(sweep));
}

// How far each node reads towards faces that are fixed.
std::vector<Reach> fixed_reaches(const Workload& work, const Nodes& nodes) {
  std::vector<Reach> reaches;
  for (const Node& node : nodes) {
    Reach reach;
    for (int axis = 0; axis < kAxes && node.kind == Kind::Read; ++axis) {
      Triple offset{};
      offset[axis] = node.offset[axis];
      if (work.fields[node.index].boundaries[axis] == Boundary::Fixed) reach.include(offset);
    }
    for (const int operand : node.operands()) {
      if (operand != kNoNode) reach.include(reaches[operand]);
    }
    reaches.push_back(reach);
  }
  return reaches;
}

Box require_cells(const Workload& work, const Reach& reach, const std::string& what) {
  if (const Box cells = reach.within(work.whole()); !cells.empty()) return cells;
  throw InputError(
      "kernel.grid: no cell of {}: with a fixed boundary, each lies in the margin or would read outside the "
      "grid. Use "
      "a larger grid, a smaller radius or margin, or kernel.boundary: zero",
      what);
}

}  // namespace

void add_stage(Workload& work, WrittenStage written, Triple margin) {
  Nodes& nodes = written.nodes;
  std::vector<int*> roots;
  for (auto* outputs : {&written.updates, &written.assignments}) {
    for (Output& output : *outputs) roots.push_back(&output.root);
  }
  prune(nodes, roots);

  Stage reduce{Stage::Kind::Reduce, nodes};
  const std::vector<Reach> within_reductions = fixed_reaches(work, nodes);
  for (int node = 0; node < std::ssize(nodes); ++node) {
    if (nodes[node].is_reduction())
      hand_over(work, nodes, node, reduce,
                require_cells(work, within_reductions[node], "a reduction is covered"));
  }
  add_sweep(work, std::move(reduce));

  Stage update{Stage::Kind::Update, nodes, written.updates};
  const std::vector<Reach> reaches = fixed_reaches(work, nodes);
  for (Output& output : update.outputs) {
    const Field& field = work.fields[output.target];
    if (!output.cells.empty()) continue;
    Reach reach = reaches[output.root];
    for (int axis = 0; axis < kAxes && update.copied_field(output) < 0; ++axis) {
      if (field.boundaries[axis] != Boundary::Fixed) continue;
      reach.below[axis] = std::max(reach.below[axis], margin[axis]);
      reach.above[axis] = std::max(reach.above[axis], margin[axis]);
    }
    output.cells = require_cells(work, reach, fmt::format("'{}' is updated", field.name));
  }
  add_sweep(work, std::move(update));
  add_pruned(work, {Stage::Kind::Assign, nodes, written.assignments});
}

void check_workload(const Workload& work) {
  for (const Stage& stage : work.stages) {
    const bool is_f16 = work.precision == Precision::F16 && stage.sweeps();
    for (const Node& node : stage.nodes) {
      const auto single = static_cast<float>(node.number);
      const double rounded = is_f16 ? static_cast<float>(Half(single)) : single;
      if (std::abs(rounded - node.number) > std::abs(node.number) / 64) {
        throw InputError("kernel.dtype: the number {:g} is too {} for {}, and would become {:g}", node.number,
                         std::abs(node.number) > 1 ? "large" : "small", is_f16 ? "f16" : "f32", rounded);
      }
      for (int axis = 0; axis < kAxes && node.kind == Kind::Read; ++axis) {
        const Field& field = work.fields[node.index];
        if (field.boundaries[axis] != Boundary::Mirror || std::abs(node.offset[axis]) <= work.grid[axis])
          continue;
        throw InputError(
            "kernel.boundary: '{}' is read {} cells away along {}, which is past the mirror image of the "
            "grid",
            field.name, std::abs(node.offset[axis]), kAxisNames[axis]);
      }
    }
  }
  if (work.updated_cells() == 0)
    throw InputError("kernel.update: every update is a plain copy, so a step does no work");
}

}  // namespace wsesim::stencil
