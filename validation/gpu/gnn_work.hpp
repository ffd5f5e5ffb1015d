// What the gnn kernel computes, as work for a GPU.
#pragma once

#include "kernels/gnn/workload.hpp"
#include "validation/gpu/workload/workload_file.hpp"

namespace wsesim::gpu {

AggregationWork aggregation_work(const Aggregation& work);
// Only a generated graph has one.
std::optional<GraphRecipe> recipe_of(const GraphConfig& graph);

struct ModelOnGraph {
  ModelWork work;
  Graph graph;  // With sampling, over the batch's nodes.
  std::optional<GraphRecipe> recipe;
  Sample sample;
  std::string why_not_timed;  // Empty if the CUDA program does this very work.
};

// `gnn` must have layers.
ModelOnGraph model_on_graph(const GnnWorkload& gnn);

}  // namespace wsesim::gpu
