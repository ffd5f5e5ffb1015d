#include "kernels/stencil/schedule/edges.hpp"

namespace wsesim::stencil {
namespace {

// Fills the padding at both ends of the columns, from their other end or in a mirror.
void fill_column_ends(const Plan& plan, const Pass& pass, Coord at, int field, Script& script) {
  const Workload& work = plan.work;
  const Boundary boundary = work.fields[field].boundaries[2];
  if ((boundary != Boundary::Periodic && boundary != Boundary::Mirror) || work.fields[field].along) return;
  Reach reach = pass.computes ? work.stages[pass.stage].reach_into(field) : Reach{};
  for (const Need& need : pass.needs) reach.include(need.read.index == field ? need.read.offset : Triple{});

  const int slot = plan.rotation->read_slot(pass.stage, field);
  const int depth = work.grid[2];
  const bool is_deep = plan.passes.steps.size() > 1;
  Box cells = is_deep ? plan.memory->extent(slot) : plan.tiling.block_of(at);
  for (const Depths end : {Depths{-reach.below[2], 0}, Depths{depth, depth + reach.above[2]}}) {
    for (int z = end.low; z < end.high; z = cells.high[2]) {
      const int image = *reached(z, depth, boundary);
      cells.low[2] = z;
      cells.high[2] = std::min(end.high, boundary == Boundary::Mirror ? z + 1 : z + depth - image);
      script.push_back({.to = plan.memory->in_slot(slot, cells),
                        .a = plan.memory->in_slot(slot, cells.shifted({0, 0, image - z}))});
      if (work.is_input(field)) script.back().last_step = 0;
    }
  }
}

// Whether the cells that an update leaves alone never change, in any array that its field comes to hold.
bool keeps_cells_for_good(const Plan& plan, const Stage& stage, const Output& output) {
  const Workload& work = plan.work;
  for (const int slot : plan.rotation->family(output.target)) {
    const int field = plan.rotation->field_of(slot);
    for (const Stage& other : work.stages) {
      if (&other != &stage && other.update_of(field) != nullptr) return false;
    }
    for (const Point& source : work.sources) {
      if (source.field == field && intersection(output.cells, Box{{}, {1, 1, 1}}.shifted(source.at)).empty())
        return false;
    }
  }
  return plan.passes.steps.size() == 1;
}

// A spare array is loaded with the cells that keep their value. With three or more time levels, the other
// arrays get them on their first turn as the spare. If they can change, they are copied in every step.
void copy_kept_cells(const Plan& plan, const Pass& pass, Coord at, const Output& output, Script& script) {
  const int slot = plan.rotation->read_slot(pass.stage, output.target);
  const int spare = plan.rotation->written_slot(pass.stage, output.target);
  const auto levels = static_cast<int>(plan.rotation->family(slot).size());
  const bool is_for_good = keeps_cells_for_good(plan, plan.work.stages[pass.stage], output);
  if (spare == slot || (is_for_good && levels <= 2)) return;
  Box rest = plan.tiling.share_of(at, plan.work.whole(), pass.margin);
  const Box updated = plan.tiling.share_of(at, output.cells, pass.margin);
  const auto copy = [&](const Box& kept) {
    if (kept.empty()) return;
    script.push_back({.to = plan.memory->in_slot(spare, kept), .a = plan.memory->in_slot(slot, kept)});
    if (is_for_good) script.back().first_step = 1;
    if (is_for_good) script.back().last_step = levels - 2;
  };
  if (updated.empty()) return copy(rest);
  for (int axis = 0; axis < kAxes; ++axis) {
    Box below = rest;
    Box above = rest;
    rest.low[axis] = below.high[axis] = updated.low[axis];
    rest.high[axis] = above.low[axis] = updated.high[axis];
    copy(below);
    copy(above);
  }
}

}  // namespace

Script edge_copies(const Plan& plan, const Pass& pass, Coord at) {
  Script script;
  for (int field = 0; field < std::ssize(plan.work.fields); ++field) {
    fill_column_ends(plan, pass, at, field, script);
    const Output* output = plan.work.stages[pass.stage].update_of(field);
    if (pass.computes && output != nullptr) copy_kept_cells(plan, pass, at, *output, script);
  }
  return script;
}

}  // namespace wsesim::stencil
