#include "kernels/gnn/workload.hpp"

#include "kernels/gnn/model/inputs.hpp"
#include "kernels/placement/graph_report.hpp"
#include "sim/core/error.hpp"

namespace wsesim {

void GnnWorkloadKeys::declare(Parameters& p) {
  p.group("graph", [&] { graph.declare(p); });
  p.integer("features", aggregation.features, {1, 65536}, "features", "Width of x and y.");
  p.path("feature_file", feature_file,
         "A .npy matrix [vertex, feature] to use as x, in place of seeded noise.");
  p.choice("aggregate", aggregation.aggregator, {"sum", "mean", "max", "gcn"},
           "gcn is D^-1/2 A D^-1/2, with the rows' sums in D, and adds no loops. No neighbours gives 0.");
  p.choice("dtype", aggregation.dtype, {"f32", "f16"}, "Type of x.");
  p.choice("accumulate", aggregation.accumulate, {"f32", "f16"}, "Type of partial results and y.");
  declare_layers(p, layers);
  p.only_if(!layers.empty(), "there are layers", [&] {
    p.optional_group("sampling", is_sampled, [&] {
      sampling.declare(p);
      p.require(sampling.fanouts.size() == layers.size(), "fanouts",
                fmt::format("expected one for each of the {} layers", layers.size()));
    });
    const bool has_sage = std::ranges::count(layers, layers::LayerType::Sage, &layers::LayerConfig::type) > 0;
    p.require(aggregation.aggregator == Aggregator::Mean ||
                  aggregation.aggregator == (has_sage ? Aggregator::Sum : Aggregator::Gcn),
              "aggregate", "with layers it is that of the sage layers, mean or sum. A gcn layer has its own");
  });
}

GnnWorkload::GnnWorkload(const GnnWorkloadKeys& keys, const RunSettings& settings, Report& report)
    : keys(keys), aggregation(keys.aggregation) {
  LoadedGraph loaded =
      load_graph(keys.graph, aggregation.features, layers::usual_loops(keys.layers, keys.is_sampled));
  report_graph(loaded, report);
  aggregation.seed = settings.seed;
  take_inputs(aggregation, std::move(loaded), keys.feature_file);
  if (keys.store_graph) store_graph(aggregation.graph, report);
  if (!keys.layers.empty()) {
    model.emplace(aggregation, keys.layers);
    batch = keys.is_sampled ? sample(aggregation.graph, keys.sampling, settings.seed)
                            : whole_graph(aggregation.graph, model->depth());
  }
  report_needs(*this, settings, report);
}

}  // namespace wsesim
