#include "kernels/gnn/gnn.hpp"

#include "kernels/formats/npy.hpp"
#include "kernels/gnn/gnn_report.hpp"
#include "sim/core/error.hpp"

namespace wsesim {

GnnKernel::GnnKernel() {
  for (const MappingType& type : mapping_types()) mappings_.push_back(type.make());
}

void GnnKernel::declare(Parameters& p) {
  declare_workload(p);
  declare_mapping(p);
}

void GnnKernel::declare_workload(Parameters& p) {
  p.group("graph", [&] { graph_config_.declare(p); });
  p.integer("features", work_.features, {1, 65536}, "features", "Width of x and y.");
  p.path("feature_file", feature_file_,
         "A .npy matrix [vertex, feature] to use as x, in place of seeded noise.");
  p.choice("aggregate", work_.aggregator, {"sum", "mean", "max", "gcn"},
           "gcn is D^-1/2 A D^-1/2 by in-degree, and adds no loops. No neighbours gives 0.");
  p.choice("dtype", work_.dtype, {"f32", "f16"}, "Type of x.");
  p.choice("accumulate", work_.accumulate, {"f32", "f16"}, "Type of partial results and y.");
  p.choice("edge_loop", edge_loop_, {"plain", "tuned"}, "tuned is unrolled, over prepared addresses.");
}

void GnnKernel::declare_mapping(Parameters& p) {
  std::vector<std::string> names;
  for (const MappingType& type : mapping_types()) names.push_back(type.name);
  std::string name = names[mapping_index_];
  p.choice("mapping", name, names, "How entries and features are spread over the mesh.");
  mapping_index_ = std::ranges::find(names, name) - names.begin();
  for (std::size_t i = 0; i < names.size(); ++i) {
    p.only_if(i == mapping_index_, "mapping is " + names[i], [&] { mappings_[i]->declare(p); });
  }
}

void GnnKernel::declare_output(Parameters& p) {
  p.flag("graph", store_graph_, "Store the preprocessed graph and its original ids.");
}

void GnnKernel::load_workload(const RunSettings& settings, Report& report) {
  LoadedGraph loaded = load_graph(graph_config_, work_.features);
  report_graph(loaded, report);
  work_.graph = std::move(loaded.graph);
  work_.seed = settings.seed;
  if (!feature_file_.empty()) {
    work_.given_x =
        read_npy_floats(feature_file_, {work_.graph.vertices, static_cast<std::uint64_t>(work_.features)},
                        "(vertices, kernel.features)");
  }
  report_workload(work_, report);
  if (store_graph_) store_graph(work_.graph, report);
}

Placement GnnKernel::place_on(const Machine& machine, const PlacementConfig& config) const {
  const PlacementGoal goal = mapping().goal(work_, edge_loop_, machine);
  return place(work_.graph, mapping().units(machine.mesh), config, goal, work_.seed);
}

Program GnnKernel::load(const RunSettings& settings, Report& report) {
  Program program(settings.machine);
  load_workload(settings, report);
  const Setting mapping_keys = store_parameters([&](Parameters& p) { mapping().declare(p); });
  placement_ = place_on(settings.machine, placement_config_);
  // Annealed for what is really used, the placement is also the one that the stored config gives.
  if (placement_config_.anneals() && mapping().revise_goal({work_, placement_, edge_loop_}, settings.machine))
    placement_ = place_on(settings.machine, placement_config_);
  try {
    mapping().build({work_, placement_, edge_loop_}, program, report);
    program.check_sram();
  } catch (const FitError& error) {
    throw FitError("{}. {}", error.what(), what_would_fit(settings.machine, mapping_keys));
  }
  report_placement(work_, placement_, placement_config_.strategy, mapping(), program, report);
  report.host_bytes = host_bytes(work_, program, settings.numerics);
  report.left_out.emplace_back("loading the graph and x, and reading y back");
  return program;
}

// Tries random placement on this mesh, and the mapping's defaults on ever larger ones. A strategy that
// follows the ids may need a far larger mesh than random does, so that one is looked for too.
std::string GnnKernel::what_would_fit(Machine machine, const Setting& mapping_keys) const {
  const auto fits = [&](Mesh mesh, const std::string& strategy, const Setting& keys) {
    const std::unique_ptr<Mapping> trial = mapping_types()[mapping_index_].make();
    read_parameters(keys, "kernel", [&](Parameters& p) { trial->declare(p); });
    machine.mesh = mesh;
    const Placement placement =
        place(work_.graph, trial->units(mesh), {.strategy = strategy}, {}, work_.seed);
    Program program(machine);
    Report unused;
    try {
      trial->build({work_, placement, edge_loop_}, program, unused);
      program.check_sram();
      return true;
    } catch (const FitError&) {
      return false;
    }
  };
  const auto mesh_advice = [&, given = machine.mesh](const std::string& strategy) -> std::string {
    for (Mesh mesh = given;; mesh = {std::min(2 * mesh.width, machine.wafer.width),
                                     std::min(2 * mesh.height, machine.wafer.height)}) {
      if (fits(mesh, strategy, {})) {
        return fmt::format(
            "So would machine.mesh: [{}, {}], with {} placement and the mapping's keys at their defaults",
            mesh.width, mesh.height, strategy);
      }
      if (mesh == machine.wafer)
        return fmt::format("With this mapping and {} placement, not even the whole wafer holds it", strategy);
    }
  };
  const std::string advice = fits(machine.mesh, "random", mapping_keys)
                                 ? "So would placement.strategy: random"
                                 : mesh_advice("random");
  const std::string& strategy = placement_config_.strategy;
  return strategy == "contiguous" || strategy == "cyclic" ? advice + ". " + mesh_advice(strategy) : advice;
}

void GnnKernel::conclude(const RunSettings& settings, const Result& result, Report& report) {
  if (!settings.numerics) return;
  std::vector<float> y(std::size_t{work_.graph.vertices} * work_.features);
  mapping().read_y(result, y);
  report_values(work_, std::move(y), settings.store_values, report);
}

KernelType gnn_kernel() {
  return {"gnn", "Neighbour aggregation over a graph, y = A x.",
          [] { return std::make_unique<GnnKernel>(); }};
}

}  // namespace wsesim
