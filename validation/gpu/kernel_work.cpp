#include "validation/gpu/kernel_work.hpp"

#include <sstream>

#include "kernels/gnn/gnn.hpp"
#include "kernels/stencil/stencil.hpp"
#include "sim/core/error.hpp"
#include "validation/gpu/stencil_work.hpp"
#include "validation/gpu/workload/workload_file.hpp"

namespace wsesim::gpu {
namespace {

// Null for layers too: the GPU's times are for one aggregation over a whole graph.
const GnnKernel* as_gnn(const Kernel& kernel) {
  const auto* gnn = dynamic_cast<const GnnKernel*>(&kernel);
  return gnn != nullptr && gnn->is_one_aggregation() ? gnn : nullptr;
}

AggregationWork aggregation_work(const Aggregation& work) {
  constexpr std::array kNames{"sum", "mean", "max", "gcn"};
  return {work.features, kNames.at(static_cast<std::size_t>(work.aggregator)),
          work.dtype == Type::F16 ? "f16" : "f32"};
}

// A generated graph has no repeats, so `deduplicate` is no part of its recipe.
std::optional<GraphRecipe> recipe_of(const GraphConfig& graph) {
  if (!graph.generated || graph.symmetrize == Symmetrize::Mirror) return std::nullopt;
  return GraphRecipe{graph.generate, graph.transpose, graph.symmetrize == Symmetrize::Union,
                     graph.self_loops == SelfLoops::Add, graph.self_loops == SelfLoops::Remove};
}

}  // namespace

bool has_gpu_work(const Kernel& kernel) { return as_gnn(kernel) != nullptr || stencil_workload(kernel); }

KernelWork work_of(const Kernel& kernel) {
  if (const GnnKernel* gnn = as_gnn(kernel)) {
    const GraphProfile graph = profile_of(gnn->workload().graph);
    const AggregationWork work = aggregation_work(gnn->workload());
    return {hash_of(graph, work), work.dtype, demand_of(graph, work)};
  }
  const stencil::Workload written = stencil_workload(kernel).value();
  const StencilWork work = stencil_work(written);
  KernelWork result{can_be_timed(written) ? hash_of(work) : "", "f32", demand_of(work), written.steps};
  if (written.precision == stencil::Precision::F16) {
    result.precision = "f16";
    result.demand.bytes /= 2;
    result.demand.read_bytes /= 2;
  }
  return result;
}

Export export_workload(const RunConfig& config) {
  if (config.settings.data != DataHome::Resident)
    throw InputError("run.data: the GPU's times are for resident data, so they need run.data: resident");
  std::ostringstream text;
  if (const GnnKernel* gnn = as_gnn(*config.kernel)) {
    const Graph graph = load_graph(gnn->graph_config()).graph;
    const std::string hash =
        write_workload(text, graph, recipe_of(gnn->graph_config()), aggregation_work(gnn->workload()));
    return {hash, text.str()};
  }
  const std::optional<stencil::Workload> written = stencil_workload(*config.kernel);
  if (!written)
    throw InputError(
        "kernel: a GPU has a baseline for one gnn aggregation and for a stencil, and none for {}",
        config.kernel_name == "gnn" ? "layers" : config.kernel_name);
  if (!can_be_timed(*written)) {
    throw InputError("the CUDA program times only f32 stencils, with kernel.boundary fixed or zero");
  }
  const std::string hash = write_workload(text, stencil_work(*written));
  return {hash, text.str()};
}

}  // namespace wsesim::gpu
