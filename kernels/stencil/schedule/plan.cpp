#include "kernels/stencil/schedule/plan.hpp"

#include <ranges>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::stencil {
namespace {

// In a deeper column, directions that overlap hold each other up for longer than the latency that they hide.
constexpr int kShallowColumn = 8;

// How halos are stored.
struct Storage {
  bool is_padded = false;
  bool keeps_halos = false;
};

// A PE that is narrower than the radius would make its neighbours' halos come from further away.
bool spreads_well(const Workload& work, const Tiling& spread) {
  Reach reach;
  for (const Stage& stage : work.stages) {
    for (const Node& node : stage.nodes) reach.include(node.offset);
  }
  return std::ranges::all_of(std::array{0, 1}, [&](int axis) {
    const int narrowest = spread.grid[axis] / spread.pes(axis);
    return narrowest == spread.block[axis] || narrowest >= std::max(reach.below[axis], reach.above[axis]);
  });
}

Tiling tile(const Workload& work, const Machine& machine, const Choices& choices) {
  const Mesh mesh = machine.mesh;
  const Triple grid = work.grid;
  const Triple least{divide_up(grid[0], mesh.width), divide_up(grid[1], mesh.height), grid[2]};
  Tiling tiling{.grid = grid, .block = least, .periodic = {work.wraps(0), work.wraps(1)}};
  for (std::size_t axis = 0; axis < choices.block.size(); ++axis)
    tiling.block[axis] = std::min(choices.block[axis], grid[axis]);
  const Mesh used = tiling.used = {divide_up(grid[0], tiling.block[0]), divide_up(grid[1], tiling.block[1])};
  if (used.width > mesh.width || used.height > mesh.height) {
    throw FitError(
        "blocks of {} x {} columns need {} x {} PEs, but the mesh has {} x {}. machine.mesh: [{}, {}] would "
        "fit",
        tiling.block[0], tiling.block[1], used.width, used.height, mesh.width, mesh.height, used.width,
        used.height);
  }
  if (choices.fold && !tiling.periodic[0] && !tiling.periodic[1])
    throw InputError("kernel.fold: would be ignored: no axis along the mesh is periodic");
  if (choices.fold) tiling.folded = tiling.periodic;
  if (choices.blocks == Blocks::Uneven && tiling.block != least)
    throw InputError(
        "kernel.blocks: uneven blocks use the whole mesh, so kernel.block must be auto or [{}, {}]", least[0],
        least[1]);

  Tiling spread = tiling;
  spread.used = {std::min(mesh.width, grid[0]), std::min(mesh.height, grid[1])};
  spread.is_spread = true;
  const bool gains = choices.block.empty() && spread.used != used && spreads_well(work, spread);
  return choices.blocks == Blocks::Uneven || (choices.blocks == Blocks::Auto && gains) ? spread : tiling;
}

// All directions travel at once, but for corners, which must have come along x first. Arrivals still take
// turns at their accumulator, which costs little: the datapath takes one wavelet a cycle anyway.
void order_lanes(Pass& pass, const Plan& plan, const Machine& machine) {
  const bool has_corners = std::ranges::any_of(
      pass.needs, [](const Need& need) { return need.read.offset[0] * need.read.offset[1] != 0; });
  const bool has_threads =
      machine.pe.microthreads >= 2 * kLinks && std::ssize(machine.pe.input_queue_wavelets) >= 2 * kLinks;
  const bool is_at_once = has_threads && (pass.lowered.arrivals.empty() || plan.directions_overlap);
  const std::vector<int> lanes = pass.waves[0];
  pass.waves.assign(kLinks, {});
  for (int turn = 0; turn < std::ssize(lanes); ++turn) {
    const int axis = axis_of(plan.lanes.all[lanes[turn]].direction);
    pass.waves[!is_at_once ? turn : has_corners ? axis : 0].push_back(lanes[turn]);
  }
}

// All but the chunks and the memory.
Plan draft(const Workload& work, const Machine& machine, const Choices& choices, Storage storage) {
  Plan plan{work, tile(work, machine, choices),
            plan_passes(work, choices.factor, storage.keeps_halos, choices.steps_per_exchange)};
  plan.is_padded = storage.is_padded;
  plan.keeps_halos = storage.keeps_halos;
  plan.overlap = choices.overlap;
  plan.directions_overlap = choices.directions == Turns::Auto ? work.grid[2] <= kShallowColumn
                                                              : choices.directions == Turns::Together;
  plan.lanes = plan_lanes(work, machine, plan.tiling, choices.exchange, plan.passes);

  std::vector<std::set<int>> in_place(work.stages.size());
  plan.passes.for_each([&](Pass& pass) {
    const Stage& stage = work.stages[pass.stage];
    if (pass.computes && stage.sweeps() && choices.factor && plan.tiling.is_one_column() && !plan.is_padded)
      pass.lowered = lower_factored(work, without_trades(work, stage),
                                    streamable_columns(work, pass.needs, plan.lanes.multicast));
    // For the sake of filters the chunks overlap, if a cell can be computed twice.
    pass.has_equal_chunks =
        stage.kind == Stage::Kind::Update && std::ranges::any_of(plan.lanes.all, &Lane::may_filter);
    for (const Output& output : stage.outputs) {
      if (!pass.computes || stage.kind != Stage::Kind::Update ||
          !pass.lowered.may_write_in_place(output.target))
        continue;
      in_place[pass.stage].insert(output.target);
      pass.has_equal_chunks =
          pass.has_equal_chunks && (!stage.reads(output.target) || stage.copied_field(output) >= 0);
    }
    order_lanes(pass, plan, machine);
  });
  plan.rotation.emplace(work, in_place);
  return plan;
}

// The quickest first.
std::vector<Plan> drafts(const Workload& work, const Machine& machine, const Choices& choices) {
  std::vector<Plan> plans;
  const bool is_deep = choices.steps_per_exchange > 1;
  const bool keeps = choices.halos == Halos::Auto
                         ? is_deep || std::ranges::count_if(work.stages, &Stage::sweeps) > 1
                         : choices.halos == Halos::Kept;
  if (is_deep && !keeps) throw InputError("kernel.halos: deep halos are always kept");
  if (is_deep || !tile(work, machine, choices).is_one_column())
    plans.push_back(draft(work, machine, choices, {true, keeps}));
  if (is_deep) return plans;
  plans.push_back(draft(work, machine, choices, {false, keeps}));
  if (choices.halos == Halos::Auto && std::ranges::count(plans.back().passes.is_kept, true) > 0)
    plans.push_back(draft(work, machine, choices, {false, false}));
  return plans;
}

int most_chunks(const Plan& plan) {
  int most = 1;
  plan.passes.for_each([&](const Pass& pass) { most = std::max(most, pass.chunks(plan.work.grid[2])); });
  return most;
}

Memory memory_for(const Plan& plan, const Machine& machine, int chunks) {
  return {plan.work,   machine,        plan.tiling,          *plan.rotation,
          plan.passes, plan.is_padded, plan.lanes.multicast, chunks};
}

// Of the PE that has the most sources and receivers.
std::int64_t points_bytes(const Plan& plan) {
  std::map<std::size_t, std::int64_t> points;
  std::int64_t most = 0;
  for (const auto* list : {&plan.work.sources, &plan.work.receivers}) {
    for (const Point& point : *list)
      most = std::max(most, ++points[plan.tiling.used.index(plan.tiling.owner(point.at))]);
  }
  return most * plan.work.steps * (plan.work.precision == Precision::F16 ? 2 : 4);
}

bool fits(const Plan& plan, const Machine& machine, int chunks) {
  return memory_for(plan, machine, chunks).sram_bytes() + points_bytes(plan) <= machine.pe.sram_bytes;
}

// The least value from 1 to `most` that `suffices`, if all above it do too.
std::optional<int> least_that(int most, const auto& suffices) {
  const auto values = std::views::iota(1, most + 1);
  const auto found = std::ranges::partition_point(values, [&](int value) { return !suffices(value); });
  return found == values.end() ? std::nullopt : std::optional(*found);
}

std::optional<int> fewest_chunks(const Plan& plan, const Machine& machine) {
  return least_that(most_chunks(plan), [&](int chunks) { return fits(plan, machine, chunks); });
}

Workload with_shorter_columns(Workload work, int cells) {
  work.grid[2] -= cells;
  for (Stage& stage : work.stages) {
    for (Output& output : stage.outputs) output.cells.high[2] -= stage.sweeps() ? cells : 0;
  }
  return work;
}

std::string what_would_fit(const Plan& plan, Machine machine, Choices choices) {
  if (const std::optional<int> chunks = fewest_chunks(plan, machine))
    return fmt::format("kernel.chunks: {} would fit", *chunks);
  const char* and_block = choices.block.empty() ? "" : ", with kernel.block: auto";
  choices.block.clear();
  const auto would_fit = [&](const Workload& work) {
    return fewest_chunks(drafts(work, machine, choices).back(), machine).has_value();
  };
  const Triple grid = plan.tiling.grid;
  const Triple finest{divide_up(grid[0], machine.wafer.width), divide_up(grid[1], machine.wafer.height)};
  for (Triple block = plan.tiling.block; block[0] > finest[0] || block[1] > finest[1];) {
    const bool is_wide = block[0] > finest[0] && block[0] >= block[1];
    const int axis = is_wide || block[1] <= finest[1] ? 0 : 1;
    block[axis] = std::max(finest[axis], block[axis] - divide_up(block[axis], 16));
    machine.mesh = {divide_up(grid[0], block[0]), divide_up(grid[1], block[1])};
    if (would_fit(plan.work))
      return fmt::format("machine.mesh: [{}, {}] would fit{}", machine.mesh.width, machine.mesh.height,
                         and_block);
  }
  machine.mesh = plan.tiling.used;
  const std::optional<int> cut = least_that(
      most_chunks(plan) - 1, [&](int cells) { return would_fit(with_shorter_columns(plan.work, cells)); });
  if (!cut)
    return fmt::format("No mesh on this wafer would fit: raise machine.pe.sram_bytes{}",
                       points_bytes(plan) > 0 ? ", or lower kernel.steps" : "");
  return fmt::format(
      "No mesh on this wafer would fit, but columns of {} cells would. kernel.axes chooses the axis inside a "
      "PE",
      grid[2] - *cut);
}

[[noreturn]] void refuse(const Plan& plan, const Machine& machine, const Choices& choices) {
  const Memory memory = memory_for(plan, machine, choices.chunks.value_or(most_chunks(plan)));
  std::map<std::string, std::int64_t> bytes{{"code and runtime", machine.pe.reserved_bytes}};
  for (int index = 0; index < std::ssize(memory.arrays()); ++index) {
    const ArrayPlan& array = memory.arrays()[index];
    const std::string purpose = index < plan.rotation->slots()
                                    ? "field " + plan.work.fields[plan.rotation->field_of(index)].name
                                : array.name.starts_with('%') ? "temporaries"
                                : array.name == "sink"        ? "halo"
                                                              : array.name;
    bytes[purpose] += array.size * bytes_of(array.type);
  }
  if (points_bytes(plan) > 0) bytes["signals and traces"] = points_bytes(plan);
  std::vector<std::string> parts;
  for (const auto& [purpose, count] : bytes) parts.push_back(purpose + " " + with_commas(count));
  const Triple block = plan.tiling.block;
  throw FitError("a PE needs {} bytes of SRAM but has {} ({}), for {} x {} x {} cells {}. {}",
                 with_commas(memory.sram_bytes() + points_bytes(plan)), with_commas(machine.pe.sram_bytes),
                 join(parts), block[0], block[1], block[2],
                 choices.chunks ? fmt::format("with chunks: {}", *choices.chunks) : "in the smallest chunks",
                 what_would_fit(plan, machine, choices));
}

void find_distinct_halos(Plan& plan) {
  plan.passes.for_each([&](const Pass& pass) {
    for (int index = 0; index < pass.chunks(plan.chunks); ++index) {
      Halo halo = halo_of(pass.needs, pass.chunk(index, pass.chunks(plan.chunks)), plan.lanes.multicast);
      for (auto& [column, depths] : halo) depths = {0, depths.size()};
      for (const int lane : pass.waves | std::views::join) {
        std::vector<Halo>& known = plan.lanes.all[lane].distinct_halos;
        if (std::ranges::count(known, halo) == 0) known.push_back(halo);
      }
    }
  });
}

}  // namespace

Plan make_plan(const Workload& work, const Machine& machine, const Choices& choices) {
  std::vector<Plan> plans = drafts(work, machine, choices);
  if (choices.chunks > most_chunks(plans[0])) {
    throw InputError("kernel.chunks: {} is more than the {} updated cells of a PE's column", *choices.chunks,
                     most_chunks(plans[0]));
  }
  for (Plan& plan : plans) {
    plan.chunks = choices.chunks ? *choices.chunks : fewest_chunks(plan, machine).value_or(1);
    if (!fits(plan, machine, plan.chunks)) continue;
    plan.memory.emplace(memory_for(plan, machine, plan.chunks));
    find_distinct_halos(plan);
    return std::move(plan);
  }
  refuse(plans.back(), machine, choices);
}

}  // namespace wsesim::stencil
