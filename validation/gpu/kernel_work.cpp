#include "validation/gpu/kernel_work.hpp"

#include <sstream>

#include "kernels/gnn/workload.hpp"
#include "kernels/stencil/language/workload.hpp"
#include "sim/core/error.hpp"
#include "validation/gpu/stencil_work.hpp"
#include "validation/gpu/workload/workload_file.hpp"

namespace wsesim::gpu {
namespace {

// Null if the kernel computes something else.
template <class Workload>
const Workload* workload_of(const Kernel& kernel) {
  const std::any workload = kernel.workload();
  const auto* found = std::any_cast<const Workload*>(&workload);
  return found != nullptr ? *found : nullptr;
}

// Null for layers too: the GPU's times are for one aggregation over a whole graph.
const GnnWorkload* as_gnn(const Kernel& kernel) {
  const auto* gnn = workload_of<GnnWorkload>(kernel);
  return gnn != nullptr && !gnn->model ? gnn : nullptr;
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

bool has_gpu_work(const Kernel& kernel) {
  return as_gnn(kernel) != nullptr || workload_of<stencil::Workload>(kernel) != nullptr;
}

KernelWork work_of(const Kernel& kernel) {
  if (const GnnWorkload* gnn = as_gnn(kernel)) {
    const GraphProfile graph = profile_of(gnn->aggregation.graph);
    const AggregationWork work = aggregation_work(gnn->aggregation);
    return {hash_of(graph, work), work.dtype, demand_of(graph, work)};
  }
  const stencil::Workload& written = *workload_of<stencil::Workload>(kernel);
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
  Report unused;
  config.kernel->read_workload(config.settings, unused);
  std::ostringstream text;
  if (const GnnWorkload* gnn = as_gnn(*config.kernel)) {
    const std::string hash = write_workload(text, gnn->aggregation.graph, recipe_of(gnn->keys.graph),
                                            aggregation_work(gnn->aggregation));
    return {hash, text.str()};
  }
  const auto* written = workload_of<stencil::Workload>(*config.kernel);
  if (written == nullptr)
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
