#include "sim/run/output/figures.hpp"

#include <algorithm>

#include "sim/core/computer.hpp"
#include "sim/core/text.hpp"
#include "sim/run/output/statistics.hpp"

namespace wsesim {
namespace {

class FigureList {
 public:
  // A key that is already there takes the new value.
  void add(Figure figure) {
    const auto known = std::ranges::find(figures_, figure.key, &Figure::key);
    (known != figures_.end() ? *known : figures_.emplace_back()) = std::move(figure);
  }
  void add(std::string key, decltype(Figure::value) value) { add({std::move(key), std::move(value)}); }
  void add_pe(const std::string& key, Coord at) {
    add(key + ".x", std::int64_t{at.x});
    add(key + ".y", std::int64_t{at.y});
  }
  std::vector<Figure> take() { return std::move(figures_); }

 private:
  std::vector<Figure> figures_;
};

void add_layout(FigureList& list, const Run& run) {
  const Mesh mesh = run.program().mesh();
  list.add("kernel", run.config().kernel_name);
  list.add("preset", run.config().preset);
  list.add("width", std::int64_t{mesh.width});
  list.add("height", std::int64_t{mesh.height});
  list.add("pes", static_cast<std::int64_t>(mesh.size()));
  list.add("sram_peak_bytes", run.program().image(run.program().fullest_pe()).sram_bytes);
}

void add_report(FigureList& list, const Report& report) {
  if (const Bound* bound = tightest_bound(report)) {
    list.add("bound.cycles", bound->cycles);
    list.add("bound.resource", bound->resource);
    list.add("bound.where", bound->where);
  }
  for (Figure choice : report.chosen) {
    choice.key.insert(0, "chosen.");
    list.add(choice);
  }
  for (const Figure& figure : report.figures) list.add(figure);
  list.add("left_out", join(report.left_out, "; "));
  list.add("warnings", join(report.warnings, "\n"));
}

void add_verification(FigureList& list, const std::optional<Verification>& verification) {
  for (const char* key : {"verified", "max_error", "tolerance"}) list.add(key, {});
  if (!verification) return;
  list.add("verified", verification->verified());
  list.add("max_error", verification->max_error);
  list.add("tolerance", verification->tolerance);
}

void add_statistics(FigureList& list, const Statistics& found) {
  list.add("share.arithmetic", found.time.arithmetic);
  list.add("share.overhead", found.time.overhead);
  list.add("share.input_wait", found.time.input_wait);
  list.add("share.output_wait", found.time.output_wait);
  list.add("share.idle", found.time.idle);
  list.add_pe("busiest_pe", found.busiest_pe);
  list.add("busiest_pe.busy_cycles", found.busiest_pe_cycles);
  list.add_pe("busiest_link", found.busiest_link_from);
  list.add("busiest_link.direction", std::string(name_of(found.busiest_link_direction)));
  list.add("busiest_link.wavelets", found.busiest_link_wavelets);
}

void add_energy(FigureList& list, const Run& run) {
  const Activity& activity = run.result().activity;
  list.add("activity.float_operations", activity.float_operations);
  list.add("activity.scalar_instructions", activity.scalar_instructions);
  list.add("activity.sram_bytes", activity.sram_bytes);
  const Energy energy = energy_of(run.machine(), run.result(), run.cycles(), run.link_cycles());
  list.add("energy_estimate.joules", energy.total());
  list.add("energy_estimate.idle_joules", energy.idle);
  list.add("energy_estimate.compute_joules", energy.compute);
  list.add("energy_estimate.sram_joules", energy.sram);
  list.add("energy_estimate.fabric_joules", energy.fabric);
}

}  // namespace

std::vector<Figure> check_figures(const Run& run) {
  FigureList list;
  add_layout(list, run);
  const Coord fullest = run.program().fullest_pe();
  list.add_pe("fullest_pe", fullest);
  for (const auto& [purpose, bytes] : run.program().sram_by_purpose(fullest)) {
    std::string name = purpose;
    std::ranges::replace(name, '.', '_');
    list.add("fullest_pe.sram_bytes." + name, bytes);
  }
  add_report(list, run.report());
  if (run.report().host_bytes > 0) list.add("host.estimated_bytes", run.report().host_bytes);
  return list.take();
}

std::vector<Figure> run_figures(const Run& run) {
  FigureList list;
  list.add("cycles", run.cycles());
  list.add("seconds", run.seconds());
  list.add("simulated_cycles", run.result().cycles);
  if (const auto& whole = run.report().whole_run) list.add("cycles_origin", whole->origin);
  list.add("clock_hz", run.machine().clock_hz);
  add_layout(list, run);
  list.add("wavelet_hops", run.result().wavelet_hops());
  add_verification(list, run.report().verification);
  add_statistics(list, statistics_of(run.result()));
  add_energy(list, run);
  add_report(list, run.report());
  list.add("host.engine", run.config().engine_name);
  list.add("host.simulate_seconds", run.simulate_seconds());
  list.add("host.total_seconds", run.total_seconds());
  list.add("host.peak_rss_bytes", peak_memory_bytes());
  return list.take();
}

}  // namespace wsesim
