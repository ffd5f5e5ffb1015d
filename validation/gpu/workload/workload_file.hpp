// The flat text file that `wsesim gpu-export` writes and the CUDA program reads. It is not meant for editing:
// it ends with the workload's hash, and is refused if what it holds does not give that hash.
#pragma once

#include <iosfwd>
#include <optional>

#include "kernels/graph/generate.hpp"
#include "validation/gpu/workload/model_work.hpp"

namespace wsesim::gpu {

// How to make a generated graph again, which saves copying it.
struct GraphRecipe {
  GeneratorConfig generator;
  bool transpose = false;
  bool symmetrize = false;
  bool add_self_loops = false;
  bool remove_self_loops = false;
};

struct Workload {
  std::optional<StencilWork> stencil;
  std::optional<ModelWork> model;
  AggregationWork aggregation;  // The work, if it is neither of those.
  Graph graph;
  Sample sample;
};

// Each returns the hash.
std::string write_workload(std::ostream& out, const StencilWork& work);
std::string write_workload(std::ostream& out, const Graph& graph, const std::optional<GraphRecipe>& recipe,
                           const AggregationWork& work);
std::string write_workload(std::ostream& out, const Graph& graph, const std::optional<GraphRecipe>& recipe,
                           const Sample& sample, const ModelWork& work);

// Throws std::runtime_error with the reason.
Workload read_workload(std::istream& in);

}  // namespace wsesim::gpu
