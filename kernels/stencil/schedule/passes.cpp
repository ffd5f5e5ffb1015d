#include "kernels/stencil/schedule/passes.hpp"

#include "kernels/stencil/schedule/rotation.hpp"
#include "sim/core/error.hpp"

namespace wsesim::stencil {
namespace {

Pass pass_of(const Workload& work, int index, bool factor) {
  Pass pass{index};
  if (!work.stages[index].sweeps()) return pass;
  const Stage stage = without_trades(work, work.stages[index]);
  pass.lowered = factor ? lower_factored(work, stage, {}) : lower_as_written(work, stage);
  pass.needs = needs_of(work, pass.lowered.all());
  Box computed;
  for (const VectorOp& op : pass.lowered.all()) computed = hull(computed, op.region);
  pass.depths = {computed.low[2], computed.high[2]};
  return pass;
}

Pass fetching(const Workload& work, int before_stage, bool is_first_step_only) {
  return {.stage = before_stage,
          .computes = false,
          .is_first_step_only = is_first_step_only,
          .depths = {0, work.grid[2]}};
}

// How far a stage reads a field around the block of a PE that computes `margin` beyond it.
Reach reach_of(const Workload& work, const Stage& stage, int field, const Reach& margin) {
  if (!stage.reads(field)) return {};
  Reach reach = stage.reach_into(field);
  for (const int axis : {0, 1}) {
    if (work.fields[field].boundaries[axis] == Boundary::Mirror)
      reach.below[axis] = reach.above[axis] = std::max(reach.below[axis], reach.above[axis]);
    reach.below[axis] += margin.below[axis];
    reach.above[axis] += margin.above[axis];
  }
  return reach;
}

// Moves a field's needs from the stages to `fetches`, if one fetch can then serve several. The first of those
// is for the start of the run, and the others come before the stages.
bool keep_halo(const Workload& work, int field, std::vector<Pass>& stages, std::vector<Pass>& fetches) {
  const auto is_of_field = [&](const Need& need) { return need.read.index == field; };
  const auto changes = [&](const Stage& stage) { return work.is_changed_by(stage, field); };
  const auto changes_in_all = std::ranges::count_if(work.stages, changes);
  std::map<std::ptrdiff_t, std::vector<int>> readers;  // By the changes that the field has had in this step.
  for (const Pass& pass : stages) {
    if (std::ranges::any_of(pass.needs, is_of_field))
      readers[std::count_if(work.stages.begin(), work.stages.begin() + pass.stage, changes)].push_back(
          pass.stage);
  }
  // What is fetched after the last change of a step also serves the start of the next.
  const bool carries_over = readers.contains(0) && readers.contains(changes_in_all) && work.steps > 1;
  if (!carries_over &&
      std::ranges::none_of(readers, [](const auto& group) { return group.second.size() > 1; }))
    return false;
  for (const auto& [changed, group] : readers) {
    std::vector<Pass*> into{&fetches[changed == 0 && carries_over ? 0 : 1 + group.front()]};
    if (changed == 0 && carries_over && changes_in_all > 0)
      into.push_back(&fetches[1 + readers[changes_in_all].front()]);
    for (const int stage : group) {
      for (Pass* fetch : into)
        std::ranges::copy_if(stages[stage].needs, std::back_inserter(fetch->needs), is_of_field);
      std::erase_if(stages[stage].needs, is_of_field);
    }
  }
  return true;
}

void require_no_communication(const Workload& work) {
  const char* obstacle = nullptr;
  if (std::ranges::count(work.stages, Stage::Kind::Reduce, &Stage::kind) > 0) obstacle = "a reduction";
  if (!work.sources.empty()) obstacle = "a source";
  for (const Field& field : work.fields) {
    for (const int axis : {0, 1}) {
      if (work.wraps(axis) && field.boundaries[axis] != Boundary::Periodic)
        obstacle = "an axis that only some fields wrap around";
    }
  }
  if (obstacle != nullptr)
    throw InputError("kernel.steps_per_exchange: it must be 1 for a stencil with {}", obstacle);
}

// Works back from the last stage of the last step, which computes only the PE's own block.
void deepen(const Workload& work, Passes& passes) {
  require_no_communication(work);
  const int fields = static_cast<int>(work.fields.size());
  std::vector<Reach> wanted(fields);
  for (auto step = passes.steps.rbegin(); step != passes.steps.rend(); ++step) {
    for (auto pass = step->rbegin(); pass != step->rend(); ++pass) {
      const Stage& stage = work.stages[pass->stage];
      if (stage.kind != Stage::Kind::Update) continue;
      pass->needs.clear();
      for (const Output& output : stage.outputs) pass->margin.include(wanted[output.target]);
      pass->margin.below[2] = pass->margin.above[2] = 0;
      for (const Output& output : stage.outputs) {
        wanted[output.target] = output.cells == work.whole() ? Reach{} : pass->margin;
        passes.reaches[output.target].include(pass->margin);
      }
      for (int field = 0; field < fields; ++field) {
        wanted[field].include(reach_of(work, stage, field, pass->margin));
        passes.reaches[field].include(wanted[field]);
      }
    }
  }
  std::array fetches{fetching(work, 0, true), fetching(work, 0, false)};
  for (int field = 0; field < fields; ++field) {
    const auto& [below, above] = wanted[field];
    if (std::max({below[0], below[1], above[0], above[1]}) > kMaxOffset)
      throw InputError("kernel.steps_per_exchange: the halo would be deeper than {} cells", kMaxOffset);
    for (int dx = -below[0]; dx <= above[0] && !work.fields[field].along; ++dx) {
      for (const int dy : {-below[1], above[1]}) {
        if (dx != 0 || dy != 0)
          fetches[work.is_input(field) ? 0 : 1].needs.push_back(
              {{Value::Kind::Read, field, {dx, dy, 0}}, work.whole()});
      }
    }
  }
  passes.steps.front().insert(passes.steps.front().begin(), fetches.begin(), fetches.end());
}

}  // namespace

Depths Pass::chunk(int index, int chunks) const {
  if (chunks > 1 && has_equal_chunks) {
    const int depth = divide_up(depths.size(), chunks);
    const auto skipped = static_cast<int>(std::int64_t{index} * (depths.size() - depth) / (chunks - 1));
    return {depths.low + skipped, depths.low + skipped + depth};
  }
  const auto edge = [&](std::int64_t at) {
    return depths.low + static_cast<int>(at * depths.size() / chunks);
  };
  return {edge(index), edge(index + 1)};
}

Passes plan_passes(const Workload& work, bool factor, bool keeps_halos, int steps_per_exchange) {
  Passes passes{.is_kept = std::vector<bool>(work.fields.size()),
                .reaches = std::vector<Reach>(work.fields.size())};
  std::vector<Pass> stages;
  std::vector<Pass> fetches{fetching(work, 0, true)};
  for (int stage = 0; stage < std::ssize(work.stages); ++stage) {
    stages.push_back(pass_of(work, stage, factor));
    fetches.push_back(fetching(work, stage, false));
    for (int field = 0; field < std::ssize(work.fields); ++field)
      passes.reaches[field].include(reach_of(work, work.stages[stage], field, {}));
  }
  if (steps_per_exchange > 1) {
    passes.steps.assign(steps_per_exchange, stages);
    deepen(work, passes);
  } else {
    for (int field = 0; field < std::ssize(work.fields) && keeps_halos; ++field)
      passes.is_kept[field] = keep_halo(work, field, stages, fetches);
    std::vector<Pass>& step = passes.steps.emplace_back(1, fetches[0]);
    for (const Pass& pass : stages) step.insert(step.end(), {fetches[1 + pass.stage], pass});
  }
  std::erase_if(passes.steps.front(), [](const Pass& pass) { return !pass.computes && pass.needs.empty(); });
  return passes;
}

}  // namespace wsesim::stencil
