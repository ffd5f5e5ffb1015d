#include "kernels/stencil/reporting.hpp"

#include "sim/core/text.hpp"

namespace wsesim::stencil {
namespace {

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", with_commas(count), noun, count == 1 ? "" : "s");
}

std::vector<std::string> operations_of(const Workload& work, Triple order, const Lowered& lowered) {
  std::vector<std::string> lines;
  for (const auto* ops : {&lowered.before, &lowered.arrivals, &lowered.after}) {
    for (const VectorOp& op : *ops) {
      lines.push_back(describe(op, work, order) + (ops == &lowered.arrivals ? "  (from the fabric)" : ""));
    }
  }
  return lines;
}

void report_program(const Workload& work, Triple order, const Plan& plan, Report& report) {
  constexpr std::size_t kMostShown = 32;
  std::vector<std::string> operations = operations_of(work, order, plan.lowered);
  report.figures.push_back({"stencil.operations", join(operations, "\n")});
  if (const std::size_t count = operations.size(); count > kMostShown) {
    operations.resize(kMostShown);
    operations.push_back(fmt::format("and {} more, which --json lists", count - kMostShown));
  }
  report.lines.push_back({"Operations", operations.empty() ? "none" : join(operations, "\n")});

  std::vector<std::string> buffers;
  for (const ArrayPlan& array : plan.memory->arrays())
    buffers.push_back(fmt::format("{}[{}]", array.name, array.size));
  report.figures.push_back({"stencil.buffers", join(buffers)});
  report.lines.push_back({"Buffers", join(buffers)});
}

// Multiply-adds at the full SIMD width, or adds if they are faster.
double peak_flops_per_cycle(const Machine& machine, Precision precision) {
  const SimdWidths& simd = machine.pe.simd;
  return precision == Precision::F16 ? 2 * simd.f16 : std::max(2 * simd.f32_multiply, simd.f32);
}

void report_extrapolation(const Workload& work, const StepCounter& counter, bool verified, Report& report) {
  const std::int64_t simulated = counter.simulated_steps();
  report.figures.push_back({"extrapolated", counter.extrapolates()});
  report.figures.push_back({"stencil.steps_simulated", simulated});
  report.figures.push_back({"stencil.steps_verified", verified ? simulated : 0});
  if (!counter.extrapolates()) return;
  report.whole_run = {counter.whole_cycles(),
                      fmt::format("extrapolated to {} from the {} that were simulated{}",
                                  counted(work.steps, "step"), simulated, verified ? " and verified" : "")};
  if (counter.is_steady()) return;
  report.warnings.push_back(fmt::format(
      "the cycles a step were still changing after {} steps. kernel.extrapolate: false simulates them all",
      simulated));
}

}  // namespace

void report_plan(const Workload& work, Triple order, const Plan& plan, Mesh mesh, Report& report) {
  constexpr std::array kBoundaries{"fixed", "zero", "periodic"};
  const std::string depth = work.dimensions == kAxes ? fmt::format(" x {}", work.grid[2]) : "";
  report.lines.push_back(
      {"Stencil",
       fmt::format("{} x {}{} cells of {}, {} boundary, {}; {} FLOP a cell as written", work.grid[0],
                   work.grid[1], depth, work.precision == Precision::F16 ? "f16" : "f32",
                   kBoundaries[static_cast<int>(work.boundary)], counted(work.steps, "step"),
                   work.flops_per_cell())});
  const Mesh used = plan.tiling.used();
  const Triple block = plan.tiling.block;
  report.lines.push_back(
      {"Layout",
       fmt::format("{} x {} x {} cells on each of {} x {} PEs; {} exchange in {}, {} overlap", block[0],
                   block[1], block[2], used.width, used.height, plan.multicast ? "multicast" : "neighbour",
                   counted(plan.chunks, "chunk"), plan.overlap ? "with" : "without")});
  report_program(work, order, plan, report);

  report.figures.insert(report.figures.end(),
                        {{"stencil.work", work.hash()},
                         {"stencil.steps", work.steps},
                         {"stencil.cells", work.whole().cells()},
                         {"stencil.updated_cells", work.updated_cells()},
                         {"stencil.flops_per_cell", std::int64_t{work.flops_per_cell()}},
                         {"stencil.exchange", plan.multicast ? "multicast" : "neighbor"},
                         {"stencil.chunks", std::int64_t{plan.chunks}},
                         {"stencil.pes_used", static_cast<std::int64_t>(used.size())}});
  if (used != mesh) {
    report.warnings.push_back(fmt::format("the grid uses {} x {} of the {} x {} PEs", used.width, used.height,
                                          mesh.width, mesh.height));
  }
  for (const Field& field : work.fields) {
    if (field.update == kNoNode || !field.updated.empty()) continue;
    report.warnings.push_back(fmt::format(
        "no cell of '{}' is updated: each is in the margin or would read outside the grid", field.name));
  }
}

void report_speed(const Plan& plan, const Machine& machine, const StepCounter& counter, bool verified,
                  Report& report) {
  const Workload& work = plan.work;
  report_extrapolation(work, counter, verified, report);
  const double per_step = counter.cycles_per_step();
  const double per_cell = per_step / static_cast<double>(Box{{}, plan.tiling.block}.cells());
  const double seconds =
      static_cast<double>(std::max<std::int64_t>(1, counter.whole_cycles())) / machine.clock_hz;
  const auto rate = [&](std::int64_t a_step) {
    return static_cast<double>(a_step) * static_cast<double>(work.steps) / seconds;
  };
  const double gpoints = rate(work.whole().cells()) / 1e9;
  const double updated_gpoints = rate(work.updated_cells()) / 1e9;
  const double flops = rate(work.flops_per_step());
  const double peak = peak_flops_per_cycle(machine, work.precision);
  const double share = flops / (peak * static_cast<double>(plan.tiling.used().size()) * machine.clock_hz);

  report.figures.insert(report.figures.end(), {{"stencil.cycles_per_step", per_step},
                                               {"stencil.cycles_per_cell", per_cell},
                                               {"stencil.gpoints_per_second", gpoints},
                                               {"stencil.updated_gpoints_per_second", updated_gpoints},
                                               {"stencil.flops_per_second", flops},
                                               {"stencil.share_of_peak", share}});
  report.lines.push_back(
      {"A step", fmt::format("{:.1f} cycles, or {:.2f} for each of a PE's cells", per_step, per_cell)});
  report.lines.push_back(
      {"Throughput", fmt::format("{:.5g} Gpoints/s over all cells, {:.5g} over updated ones\n"
                                 "{:.4g} TFLOP/s as written, {:.1f}% of a peak of {} FLOP a cycle and PE",
                                 gpoints, updated_gpoints, flops / 1e12, 100 * share, peak)});
}

}  // namespace wsesim::stencil
