#include "kernels/gnn/gnn_report.hpp"

#include "kernels/gnn/model/reference.hpp"

namespace wsesim {

void report_workload(const Aggregation& work, Report& report) {
  constexpr std::array kAggregators{"sum", "mean", "max", "gcn"};
  const auto name = [](Type type) { return type == Type::F16 ? "f16" : "f32"; };
  report.lines.push_back({"Work", fmt::format("{} of {} {} features, accumulated in {}",
                                              kAggregators[static_cast<int>(work.aggregator)], work.features,
                                              name(work.dtype), name(work.accumulate))});
}

void report_placement(const Aggregation& work, const std::string& strategy, const Layout& layout,
                      const Program& program, Report& report) {
  const Mesh mesh = program.mesh();
  std::vector<std::int64_t> entries;
  for (std::size_t pe = 0; pe < mesh.size(); ++pe) entries.push_back(layout.entries_at(mesh.coord(pe)));
  report_placement(work.graph, layout.placement, strategy, mesh, std::move(entries), report);
}

std::int64_t host_bytes(const Aggregation& work, const Program& program, bool numerics) {
  constexpr std::int64_t kProcessBytes = 28'000'000;
  constexpr std::int64_t kBytesAPe = 5000;  // The engine's state, the program and the tasks' frames.
  constexpr std::int64_t kBytesAVertex = 64;
  // The graph, the mapping's tables, and those again in the PEs.
  const std::int64_t bytes_an_entry = work.has_coefficients() ? 28 : 18;
  std::int64_t bytes = kProcessBytes + kBytesAPe * static_cast<std::int64_t>(program.mesh().size()) +
                       kBytesAVertex * work.graph.vertices +
                       bytes_an_entry * static_cast<std::int64_t>(work.graph.entries());
  if (!numerics) return bytes;
  bytes += std::int64_t{8} * work.graph.vertices * work.features;  // x and y again, for the reference.
  for (std::size_t pe = 0; pe < program.mesh().size(); ++pe)
    bytes += program.image(program.mesh().coord(pe)).sram_bytes - program.machine().pe.reserved_bytes;
  return bytes;
}

void report_values(const Aggregation& work, std::vector<float> y, bool store, Report& report) {
  std::vector<float> x = all_of_x(work);
  report.verification = verify(work, x, y);
  if (!store) return;
  const std::vector<Axis> axes{{"vertex", work.graph.vertices},
                               {"feature", static_cast<std::size_t>(work.features)}};
  report.datasets.push_back({"/values/input/x", "1", axes, std::move(x)});
  report.datasets.push_back({"/values/output/y", "1", axes, std::move(y)});
}

}  // namespace wsesim
