#include "kernels/gnn/gnn.hpp"

#include "kernels/gnn/fit_advice.hpp"
#include "kernels/gnn/gnn_report.hpp"
#include "kernels/gnn/model/inputs.hpp"
#include "sim/core/error.hpp"

namespace wsesim {

void GnnKernel::declare(Parameters& p) {
  declare_workload(p);
  mapping_.declare(p);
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

void GnnKernel::declare_output(Parameters& p) {
  p.flag("graph", store_graph_, "Store the preprocessed graph and its original ids.");
}

void GnnKernel::load_workload(const RunSettings& settings, Report& report) {
  LoadedGraph loaded = load_graph(graph_config_, work_.features, usual_loops());
  report_graph(loaded, report);
  work_.seed = settings.seed;
  take_inputs(work_, std::move(loaded), feature_file_);
  report_workload(work_, report);
  if (store_graph_) store_graph(work_.graph, report);
}

Program GnnKernel::load(const RunSettings& settings, Report& report) {
  Program program(settings.machine);
  load_workload(settings, report);
  try {
    layout_ = mapping_.chosen().build(work_, edge_loop_, placement_config_, program, report);
    program.check_sram();
  } catch (const FitError& error) {
    throw FitError("{}. {}", error.what(),
                   what_would_fit(mapping_, work_, edge_loop_, placement_config_, settings.machine));
  }
  report_placement(work_, placement_config_.strategy, *layout_, program, report);
  report.host_bytes = host_bytes(work_, program, settings.numerics);
  report.left_out.emplace_back("loading the graph and x, and reading y back");
  return program;
}

void GnnKernel::conclude(const RunSettings& settings, const Result& result, Report& report) {
  if (!settings.numerics) return;
  std::vector<float> y(std::size_t{work_.graph.vertices} * work_.features);
  layout_->read_y(result, y);
  report_values(work_, std::move(y), settings.store_values, report);
}

KernelType gnn_kernel() {
  return {"gnn", "Neighbour aggregation over a graph, y = A x.",
          [] { return std::make_unique<GnnKernel>(); }};
}

}  // namespace wsesim
