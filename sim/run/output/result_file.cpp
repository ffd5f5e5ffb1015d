#include "sim/run/output/result_file.hpp"

#include <algorithm>

#include "sim/run/config/yaml.hpp"
#include "sim/run/output/figures.hpp"

namespace wsesim {
namespace {

constexpr std::int64_t kFormatVersion = 1;

std::vector<Axis> mesh_axes(Mesh mesh) {
  return {{"y", static_cast<std::size_t>(mesh.height)}, {"x", static_cast<std::size_t>(mesh.width)}};
}

void add_pes(Hdf5Writer& file, const Run& run) {
  const Result& result = run.result();
  const auto add = [&](const char* path, const char* units,
                       const std::function<std::int64_t(const PeCounters&)>& value) {
    std::vector<std::int64_t> values;
    for (const PeCounters& pe : result.pes) values.push_back(value(pe));
    file.add(Dataset{path, units, mesh_axes(result.mesh), std::move(values)});
  };
  add("/pe/busy_cycles", "cycles", &PeCounters::busy_cycles);
  add("/pe/arithmetic_cycles", "cycles", &PeCounters::arithmetic_cycles);
  add("/pe/overhead_cycles", "cycles",
      [](const PeCounters& pe) { return pe.busy_cycles - pe.arithmetic_cycles; });
  add("/pe/input_wait_cycles", "cycles", &PeCounters::input_wait_cycles);
  add("/pe/output_wait_cycles", "cycles", &PeCounters::output_wait_cycles);
  add("/pe/idle_cycles", "cycles", [&](const PeCounters& pe) {
    return result.cycles - pe.busy_cycles - pe.input_wait_cycles - pe.output_wait_cycles;
  });
  add("/pe/sram_bytes", "bytes", [&](const PeCounters& pe) {
    return run.program().image(result.mesh.coord(&pe - result.pes.data())).sram_bytes;
  });
}

Dataset link_wavelets(const Result& result) {
  std::vector<Axis> axes = mesh_axes(result.mesh);
  Axis& directions = axes.emplace_back(Axis{"direction", kLinks});
  for (const Direction link : kLinkDirections) directions.labels.emplace_back(name_of(link));
  std::vector<std::int64_t> wavelets;
  for (const PeCounters& pe : result.pes)
    wavelets.insert(wavelets.end(), pe.link_wavelets.begin(), pe.link_wavelets.end());
  return {"/link/wavelets", "wavelets", std::move(axes), std::move(wavelets)};
}

Dataset busy_pes(const Result& result) {
  const std::int64_t width = result.busy.bin_cycles();
  std::vector<double> means;
  for (const std::int64_t pe_cycles : result.busy.busy_pe_cycles()) {
    const std::int64_t cycles =
        std::min(width, result.cycles - std::ssize(means) * width);  // The last bin is short.
    means.push_back(static_cast<double>(pe_cycles) / static_cast<double>(cycles));
  }
  return {"/time/busy_pes", "PEs", {{.name = "cycle", .size = means.size(), .step = width}}, means};
}

Dataset phase_cycles(const Run& run) {
  const std::vector<std::string>& names = run.program().phases();
  if (names.empty()) {
    return {"/phase/cycles",
            "cycles",
            {{"phase", 1, {"all"}}},
            std::vector{static_cast<double>(run.result().cycles)}};
  }
  return {"/phase/cycles", "cycles", {{"phase", names.size(), names}}, run.result().phase_cycles};
}

}  // namespace

std::string_view version() { return WSESIM_VERSION; }

void add_versions(Hdf5Writer& file) {
  file.add(Figure{"format_version", kFormatVersion});
  file.add(Figure{"wsesim_version", std::string(version())});
}

void add_run(Hdf5Writer& file, const Run& run) {
  add_versions(file);
  file.add(Figure{"config", to_yaml(run.resolved_config())});
  for (const Figure& figure : run_figures(run)) file.add(figure);
  add_pes(file, run);
  file.add(link_wavelets(run.result()));
  file.add(busy_pes(run.result()));
  file.add(phase_cycles(run));
  for (const Dataset& dataset : run.report().datasets) file.add(dataset);
}

}  // namespace wsesim
