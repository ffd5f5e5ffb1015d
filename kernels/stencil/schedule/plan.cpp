#include "kernels/stencil/schedule/plan.hpp"

#include <ranges>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/resources.hpp"

namespace wsesim::stencil {
namespace {

Tiling tile(const Workload& work, const Machine& machine, const std::vector<int>& block) {
  const Mesh mesh = machine.mesh;
  Tiling tiling{work.grid,
                {divide_up(work.grid[0], mesh.width), divide_up(work.grid[1], mesh.height), work.grid[2]},
                work.boundary == Boundary::Periodic};
  for (std::size_t axis = 0; axis < block.size(); ++axis)
    tiling.block[axis] = std::min(block[axis], work.grid[axis]);
  if (const Mesh used = tiling.used(); used.width > mesh.width || used.height > mesh.height) {
    throw FitError(
        "blocks of {} x {} columns need {} x {} PEs, but the mesh has {} x {}. machine.mesh: [{}, {}] "
        "would fit",
        tiling.block[0], tiling.block[1], used.width, used.height, mesh.width, mesh.height, used.width,
        used.height);
  }
  return tiling;
}

// The lanes that have something to carry, without their colours.
std::vector<Lane> lanes_of(const Tiling& tiling, const std::vector<VectorOp>& ops) {
  Reach reach;
  for (const VectorOp& op : ops) {
    reach.include(op.a.offset);
    reach.include(op.b.offset);
  }
  std::vector<Lane> lanes;
  for (const Direction direction : kLinkDirections) {
    const Lane lane{direction, tiling,
                    (sign_of(direction) > 0 ? reach.below : reach.above)[axis_of(direction)]};
    if (lane.radius > 0 && (lane.length() > 1 || tiling.periodic)) lanes.push_back(lane);
  }
  return lanes;
}

bool uses_multicast(const Plan& plan, const FabricDescription& fabric, Exchange wanted) {
  int radius = 0;
  auto switches_left = std::ssize(colors_with_switches(fabric));
  for (const Lane& lane : plan.lanes) {
    radius = std::max(radius, lane.radius);
    switches_left -= lane.radius > 1 ? 1 : 0;
  }
  const char* obstacle = !plan.tiling.is_one_column()   ? "one column a PE"
                         : plan.tiling.periodic         ? "a boundary that is not periodic"
                         : radius > kMaxMulticastRadius ? "a radius of at most 7"
                         : switches_left < 0            ? "a colour with a switch for each direction"
                                                        : nullptr;
  if (wanted == Exchange::Multicast && obstacle != nullptr) {
    throw InputError("kernel.exchange: multicast needs {}. Use neighbor or auto", obstacle);
  }
  return wanted == Exchange::Multicast || (wanted == Exchange::Auto && obstacle == nullptr && radius > 1);
}

void assign_colors(std::vector<Lane>& lanes, const FabricDescription& fabric) {
  const std::vector<Color> with_switches = colors_with_switches(fabric);
  std::set<int> taken;
  for (const bool switched : {true, false}) {
    for (Lane& lane : lanes) {
      for (int color = 0; lane.multicast == switched && std::ssize(lane.colors) < lane.colors_needed();
           ++color) {
        if ((!switched || std::ranges::count(with_switches, color_number(color)) > 0) &&
            taken.insert(color).second) {
          lane.colors.push_back(color_number(color));
        }
      }
    }
  }
  if (std::ssize(taken) <= fabric.colors) return;
  throw FitError("the exchange needs {} colours, but the machine has {}. machine.fabric.colors: {} would fit",
                 taken.size(), fabric.colors, taken.size());
}

// Arrivals that go into one accumulator take turns, which costs little: the datapath takes one wavelet a
// cycle anyway. Halos that are all stored travel at once, but for corners, which must have come along x
// first.
void lower_and_order(Plan& plan, const Machine& machine, bool factor) {
  const std::vector<VectorOp> ops = plan.lowered.all();
  const bool has_corners = std::ranges::any_of(
      halo_of(ops, plan.updated, false), [](const auto& need) { return need.first.dx * need.first.dy != 0; });
  const bool has_threads =
      machine.pe.microthreads >= 2 * kLinks && std::ssize(machine.pe.input_queue_wavelets) >= 2 * kLinks;
  if (factor && plan.tiling.is_one_column()) {
    plan.lowered = lower_factored(plan.work, plan.rotation, streamable_columns(ops, plan.multicast));
  }
  const bool all_stored = has_threads && plan.lowered.arrivals.empty();

  plan.waves.resize(kLinks);
  for (int index = 0; index < std::ssize(plan.lanes); ++index) {
    const int axis = axis_of(plan.lanes[index].direction);
    plan.waves[!all_stored ? index : has_corners ? axis : 0].push_back(index);
  }
}

// All but the chunks and the memory.
Plan draft(const Workload& work, const Machine& machine, const Choices& choices) {
  Plan plan{work, tile(work, machine, choices.block), Rotation(work)};
  plan.overlap = choices.overlap;
  plan.lowered =
      choices.factor ? lower_factored(work, plan.rotation, {}) : lower_as_written(work, plan.rotation);
  const std::vector<VectorOp> ops = plan.lowered.all();
  Box computed;
  for (const VectorOp& op : ops) computed = hull(computed, op.region);
  plan.updated = computed.empty() ? Depths{0, work.grid[2]} : Depths{computed.low[2], computed.high[2]};

  plan.lanes = lanes_of(plan.tiling, ops);
  plan.multicast = uses_multicast(plan, machine.fabric, choices.exchange);
  for (Lane& lane : plan.lanes) {
    lane.multicast = plan.multicast && lane.radius > 1;
    lane.echoes = lane.multicast && !machine.fabric.switch_changes_both;
    lane.may_filter = lane.echoes && machine.fabric.filters >= std::ssize(plan.lanes);
  }
  assign_colors(plan.lanes, machine.fabric);
  lower_and_order(plan, machine, choices.factor);
  return plan;
}

Memory memory_for(const Plan& plan, const Machine& machine, int chunks) {
  return {plan.work,
          machine,
          plan.tiling,
          plan.rotation,
          plan.lowered,
          plan.multicast,
          divide_up(plan.updated.size(), chunks)};
}

std::vector<Halo> distinct_halos(const Plan& plan) {
  const std::vector<VectorOp> ops = plan.lowered.all();
  std::vector<Halo> halos;
  for (int index = 0; index < plan.chunks; ++index) {
    Halo halo = halo_of(ops, plan.chunk(index), plan.multicast);
    for (auto& [column, depths] : halo) depths = {0, depths.size()};
    if (std::ranges::count(halos, halo) == 0) halos.push_back(std::move(halo));
  }
  return halos;
}

// The least value from 1 to `most` that `suffices`, if all above it do too.
std::optional<int> least_that(int most, const auto& suffices) {
  const auto values = std::views::iota(1, most + 1);
  const auto found = std::ranges::partition_point(values, [&](int value) { return !suffices(value); });
  return found == values.end() ? std::nullopt : std::optional(*found);
}

std::optional<int> fewest_chunks(const Plan& plan, const Machine& machine) {
  return least_that(plan.updated.size(), [&](int chunks) {
    return memory_for(plan, machine, chunks).sram_bytes() <= machine.pe.sram_bytes;
  });
}

std::string what_would_fit(const Plan& plan, Machine machine, Choices choices) {
  if (const std::optional<int> chunks = fewest_chunks(plan, machine)) {
    return fmt::format("kernel.chunks: {} would fit", *chunks);
  }
  const char* and_block = choices.block.empty() ? "" : ", with kernel.block: auto";
  choices.block.clear();
  Tiling finer = plan.tiling;
  const Triple finest{divide_up(finer.grid[0], machine.wafer.width),
                      divide_up(finer.grid[1], machine.wafer.height)};
  while (finer.block[0] > finest[0] || finer.block[1] > finest[1]) {
    const bool is_wide = finer.block[0] > finest[0] && finer.block[0] >= finer.block[1];
    const int axis = is_wide || finer.block[1] <= finest[1] ? 0 : 1;
    finer.block[axis] = std::max(finest[axis], finer.block[axis] - divide_up(finer.block[axis], 16));
    machine.mesh = finer.used();
    if (fewest_chunks(draft(plan.work, machine, choices), machine)) {
      return fmt::format("machine.mesh: [{}, {}] would fit{}", machine.mesh.width, machine.mesh.height,
                         and_block);
    }
  }
  machine.mesh = plan.tiling.used();
  const std::optional<int> cut = least_that(plan.updated.size() - 1, [&](int cells) {
    Workload shorter = plan.work;
    shorter.grid[2] -= cells;
    for (Field& field : shorter.fields) field.updated.high[2] -= cells;
    return fewest_chunks(draft(shorter, machine, choices), machine).has_value();
  });
  if (!cut) return "No mesh on this wafer would fit: raise machine.pe.sram_bytes";
  return fmt::format(
      "No mesh on this wafer would fit, but columns of {} cells would. kernel.axes chooses the "
      "axis inside a PE",
      plan.work.grid[2] - *cut);
}

}  // namespace

// For the sake of filters the chunks are made equal, by letting them overlap by a cell.
Depths Plan::chunk(int index) const {
  if (chunks > 1 && std::ranges::any_of(lanes, &Lane::may_filter)) {
    const int depth = divide_up(updated.size(), chunks);
    const auto skipped = static_cast<int>(std::int64_t{index} * (updated.size() - depth) / (chunks - 1));
    return {updated.low + skipped, updated.low + skipped + depth};
  }
  const auto edge = [&](std::int64_t at) {
    return updated.low + static_cast<int>(at * updated.size() / chunks);
  };
  return {edge(index), edge(index + 1)};
}

Plan make_plan(const Workload& work, const Machine& machine, const Choices& choices) {
  Plan plan = draft(work, machine, choices);
  if (choices.chunks > plan.updated.size()) {
    throw InputError("kernel.chunks: {} is more than the {} updated cells of a PE's column", *choices.chunks,
                     plan.updated.size());
  }
  plan.chunks = choices.chunks ? *choices.chunks : fewest_chunks(plan, machine).value_or(plan.updated.size());
  const Memory& memory = plan.memory.emplace(memory_for(plan, machine, plan.chunks));
  if (memory.sram_bytes() <= machine.pe.sram_bytes) {
    plan.distinct_halos = distinct_halos(plan);
    return plan;
  }

  const Triple block = plan.tiling.block;
  throw FitError("PE (0, 0) needs {} bytes of SRAM but has {}, for {} x {} x {} cells {}. {}",
                 with_commas(memory.sram_bytes()), with_commas(machine.pe.sram_bytes), block[0], block[1],
                 block[2],
                 choices.chunks ? fmt::format("with chunks: {}", plan.chunks) : "in the smallest chunks",
                 what_would_fit(plan, machine, choices));
}

}  // namespace wsesim::stencil
