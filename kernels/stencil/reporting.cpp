#include "kernels/stencil/reporting.hpp"

#include "kernels/host_link/host_link.hpp"
#include "kernels/stencil/language/least_operations.hpp"
#include "sim/core/text.hpp"
#include "sim/run/floor.hpp"

namespace wsesim::stencil {
namespace {

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::vector<std::string> operations_of(const Workload& work, Triple order, const Plan& plan) {
  std::vector<std::string> lines;
  for (const Pass& pass : plan.passes.steps.front()) {
    const Lowered& lowered = pass.lowered;
    for (const auto* ops : {&lowered.before, &lowered.arrivals, &lowered.after}) {
      for (const VectorOp& op : *ops)
        lines.push_back(describe(op, work, order) + (ops == &lowered.arrivals ? "  (from the fabric)" : ""));
    }
    if (pass.computes && work.stages[pass.stage].kind == Stage::Kind::Reduce)
      lines.emplace_back("all-reduce");
  }
  return lines;
}

std::string boundaries_of(const Workload& work) {
  std::set<std::string> names;
  for (const Field& field : work.fields) {
    for (int axis = 0; axis < work.dimensions; ++axis)
      names.insert(kBoundaryNames[static_cast<int>(field.boundaries[axis])]);
  }
  return join({names.begin(), names.end()}, " and ");
}

std::string layout_of(const Plan& plan) {
  const Tiling& tiling = plan.tiling;
  const auto period = std::ssize(plan.passes.steps);
  return fmt::format("{}{} x {} x {} cells on each of {} x {} PEs{}{}; {} exchange{} in {}, {} overlap",
                     tiling.is_spread ? "up to " : "", tiling.block[0], tiling.block[1], tiling.block[2],
                     tiling.used.width, tiling.used.height,
                     tiling.folded[0] || tiling.folded[1] ? ", folded" : "",
                     plan.is_padded || tiling.is_one_column() ? "" : ", with their halos apart",
                     plan.lanes.multicast ? "multicast" : "neighbour",
                     period > 1 ? fmt::format(" every {} steps", period) : "", counted(plan.chunks, "chunk"),
                     plan.overlap ? "with" : "without");
}

void report_program(const Workload& work, Triple order, const Plan& plan, Report& report) {
  constexpr std::size_t kMostShown = 32;
  std::vector<std::string> operations = operations_of(work, order, plan);
  report.add("stencil.operations", join(operations, "\n"), "", "The vector operations of a step.");
  if (const std::size_t count = operations.size(); count > kMostShown) {
    operations.resize(kMostShown);
    operations.push_back(fmt::format("and {} more, which --json lists", count - kMostShown));
  }
  report.lines.push_back({"Operations", operations.empty() ? "none" : join(operations, "\n")});

  std::vector<std::string> buffers;
  for (const ArrayPlan& array : plan.memory->arrays())
    buffers.push_back(fmt::format("{}[{}]", array.name, array.size));
  report.add("stencil.buffers", join(buffers), "", "The arrays of a PE, with their lengths.");
  report.lines.push_back({"Buffers", join(buffers)});
}

}  // namespace

void report_plan(const Workload& work, Triple order, const Plan& plan, const RunSettings& settings,
                 Report& report) {
  const std::string depth = work.dimensions == kAxes ? fmt::format(" x {}", work.grid[2]) : "";
  report.lines.push_back(
      {"Stencil",
       fmt::format("{} x {}{} cells of {}, {} boundary, {}{}; {} FLOP a cell as written", work.grid[0],
                   work.grid[1], depth, work.precision == Precision::F16 ? "f16" : "f32", boundaries_of(work),
                   work.until ? "at most " : "", counted(work.steps, "step"), work.flops_per_cell())});
  report.lines.push_back({"Layout", layout_of(plan)});
  report_program(work, order, plan, report);
  if (settings.data == DataHome::Resident)
    report.left_out.emplace_back("loading the fields and reading them back");

  const Mesh used = plan.tiling.used;
  const Mesh mesh = settings.machine.mesh;
  report.add("stencil.work", work.hash(), "", "A hash of the grid, type, boundary and expressions.");
  report.add("stencil.steps", work.steps, "steps", "Those of the whole job. With until, the most.");
  report.add("stencil.cells", work.whole().cells(), "cells", "The size of the grid.");
  report.add("stencil.updated_cells", work.updated_cells(), "cells", "Those that a step computes.");
  report.add("stencil.flops_per_cell", work.flops_per_cell(), "FLOP",
             "Each operator and function as written.");
  report.add("stencil.exchange", plan.lanes.multicast ? "multicast" : "neighbor", "", "How halos travel.");
  report.add("stencil.chunks", plan.chunks, "chunks", "The parts of a column that are handled in turn.");
  report.add("stencil.pes_used", static_cast<std::int64_t>(used.size()), "PEs", "Those that hold cells.");
  if (used != mesh) {
    report.warnings.push_back(fmt::format("the grid uses {} x {} of the {} x {} PEs", used.width, used.height,
                                          mesh.width, mesh.height));
  }
}

void report_needs(const Workload& work, std::int64_t steps, StepBound bound, const RunSettings& settings,
                  Report& report) {
  const bool is_f16 = work.precision == Precision::F16;
  const auto in_all_steps = [&](std::int64_t each) {
    return static_cast<double>(each) * static_cast<double>(steps);
  };
  report.useful = {in_all_steps(work.flops_per_step()), is_f16};
  report.floor = compute_floor(settings.machine, is_f16, in_all_steps(least_operations(work)));
  if (settings.data == DataHome::Host) {
    const bool has_output = std::ranges::count(work.stages, Stage::Kind::Update, &Stage::kind) > 0;
    raise_floor_to_link(settings.machine, is_f16 ? Type::F16 : Type::F32,
                        has_output ? 2 * work.updated_cells() : 0, report);
  }
  report.bounds = {{"compute", fmt::format("PE {}", bound.at), bound.cycles * steps}};
}

void report_stop(int steps, bool holds, Report& report) {
  report.add("stencil.until_holds", holds, "", "Whether the run ended because kernel.until held.");
  if (holds)
    return report.lines.push_back(
        {"Stopped", fmt::format("after {}, when kernel.until held", counted(steps, "step"))});
  report.warnings.push_back(
      fmt::format("kernel.until still did not hold after {}, which is kernel.steps", counted(steps, "step")));
}

void report_speed(const Workload& work, const Plan& plan, Host& host, const StepsDone& done) {
  const Machine& machine = host.settings().machine;
  Report& report = host.report();
  const std::int64_t cycles = host.ledger().cycles() - host.ledger().link_cycles();
  const double per_step = done.price.value_or(static_cast<double>(cycles) / done.simulated);
  const double per_cell = per_step / static_cast<double>(Box{{}, plan.tiling.block}.cells());
  const double seconds = static_cast<double>(std::max<std::int64_t>(1, cycles)) / machine.clock_hz;
  const auto rate = [&](std::int64_t a_step) {
    return static_cast<double>(a_step) * static_cast<double>(work.steps) / seconds;
  };
  const double gpoints = rate(work.whole().cells()) / 1e9;
  const double updated_gpoints = rate(work.updated_cells()) / 1e9;
  const double flops = rate(work.flops_per_step());
  const double peak = peak_flops_a_cycle(machine, work.precision == Precision::F16);
  const double share = flops / (peak * static_cast<double>(plan.tiling.used.size()) * machine.clock_hz);

  report.add("stencil.steps_run", work.steps, "steps", "Those that the cycles are for.");
  report.add("stencil.steps_simulated", done.simulated, "steps", "Those that the engine ran.");
  report.add("stencil.steps_verified", done.verified, "steps", "Those that match the reference.");
  report.add("stencil.cycles_per_step", per_step, "cycles",
             "The price of a further step, or the mean of all.");
  report.add("stencil.cycles_per_cell", per_cell, "cycles", "That over the cells of a full block.");
  report.add("stencil.gpoints_per_second", gpoints, "Gpoints/s", "The rate over all cells.");
  report.add("stencil.updated_gpoints_per_second", updated_gpoints, "Gpoints/s",
             "The rate over updated cells.");
  report.add("stencil.flops_per_second", flops, "FLOP/s", "The rate of the arithmetic as written.");
  report.add("stencil.share_of_peak", share, "share", "That over the peak of the PEs that hold cells.");
  report.lines.push_back(
      {"A step", fmt::format("{:.1f} cycles, or {:.2f} for each of a PE's cells", per_step, per_cell)});
  report.lines.push_back(
      {"Throughput", fmt::format("{:.5g} Gpoints/s over all cells, {:.5g} over updated ones\n"
                                 "{:.4g} TFLOP/s as written, {:.1f}% of a peak of {} FLOP a cycle and PE",
                                 gpoints, updated_gpoints, flops / 1e12, 100 * share, peak)});
}

}  // namespace wsesim::stencil
