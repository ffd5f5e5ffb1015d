#include "kernels/gnn/gnn_report.hpp"

#include "kernels/placement/figures.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

std::string count(std::uint64_t value) { return with_commas(static_cast<std::int64_t>(value)); }

}  // namespace

void report_graph(const LoadedGraph& loaded, Report& report) {
  const char* label = "Graph";
  for (const GraphStep& step : loaded.steps) {
    report.lines.push_back(
        {std::exchange(label, ""),
         fmt::format("{}: {} vertices, {} entries", step.name, count(step.vertices), count(step.entries))});
  }
  for (const std::string& note : loaded.notes) report.lines.push_back({"", note});
  report.warnings.insert(report.warnings.end(), loaded.warnings.begin(), loaded.warnings.end());
  report.figures.push_back({"graph.vertices", std::int64_t{loaded.graph.vertices}});
  report.figures.push_back({"graph.entries", static_cast<std::int64_t>(loaded.graph.entries())});
  report.figures.push_back({"graph.hash", loaded.input_hash});
}

void report_workload(const Aggregation& work, Report& report) {
  constexpr std::array kAggregators{"sum", "mean", "max", "gcn"};
  const auto name = [](Type type) { return type == Type::F16 ? "f16" : "f32"; };
  report.lines.push_back({"Work", fmt::format("{} of {} {} features, accumulated in {}",
                                              kAggregators[static_cast<int>(work.aggregator)], work.features,
                                              name(work.dtype), name(work.accumulate))});
}

void report_placement(const Aggregation& work, const Placement& placement, const std::string& strategy,
                      const Mapping& mapping, const Program& program, Report& report) {
  const Mesh mesh = program.mesh();
  std::vector<std::int64_t> entries;
  double total = 0;
  for (std::size_t pe = 0; pe < mesh.size(); ++pe)
    total += static_cast<double>(entries.emplace_back(mapping.entries_at(mesh.coord(pe))));
  const std::int64_t most = std::ranges::max(entries);
  const double imbalance =
      most == 0 ? 1 : static_cast<double>(most) * static_cast<double>(mesh.size()) / total;
  const std::uint64_t cut = figures_of(work.graph, placement, mapping.goal()).cut_entries;
  report.lines.push_back(
      {"Placement", fmt::format("{}: the fullest PE has {} entries, {:.2f} times the mean; {} are cut",
                                strategy, count(most), imbalance, count(cut))});
  report.figures.push_back({"placement.most_entries", most});
  report.figures.push_back({"placement.imbalance", imbalance});
  report.figures.push_back({"placement.cut_entries", static_cast<std::int64_t>(cut)});

  std::vector<std::int32_t> positions;
  for (std::uint32_t vertex = 0; vertex < work.graph.vertices; ++vertex) {
    positions.insert(positions.end(), {placement.at(vertex).x, placement.at(vertex).y});
  }
  report.datasets.push_back(
      {"/pe/entries",
       "entries",
       {{"y", static_cast<std::size_t>(mesh.height)}, {"x", static_cast<std::size_t>(mesh.width)}},
       std::move(entries)});
  report.datasets.push_back({"/placement/vertex_pe",
                             "PEs",
                             {{"vertex", work.graph.vertices}, {"axis", 2, {"x", "y"}}},
                             std::move(positions)});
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

void store_graph(const Graph& graph, Report& report) {
  std::vector<std::int32_t> sources;
  for (const VertexId source : graph.sources) sources.push_back(static_cast<std::int32_t>(index_of(source)));
  std::vector<std::int64_t> ids;
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex)
    ids.push_back(static_cast<std::int64_t>(graph.original_id(vertex)));
  const Axis entry{"entry", graph.entries()};
  report.datasets.push_back({"/graph/indptr",
                             "entries",
                             {{"row_start", graph.row_start.size()}},
                             std::vector<std::int64_t>(graph.row_start.begin(), graph.row_start.end())});
  report.datasets.push_back({"/graph/indices", "1", {entry}, std::move(sources)});
  report.datasets.push_back({"/graph/data",
                             "1",
                             {entry},
                             graph.weights.empty() ? std::vector<float>(graph.entries(), 1) : graph.weights});
  report.datasets.push_back({"/graph/original_ids", "1", {{"vertex", graph.vertices}}, std::move(ids)});
}

}  // namespace wsesim
