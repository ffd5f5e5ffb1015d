// A model's forward pass over a whole graph or a sampled batch, resident or from the host.
#pragma once

#include <memory>

#include "kernels/gnn/job.hpp"
#include "kernels/gnn/model/model.hpp"
#include "kernels/gnn/ops/edge_loop.hpp"
#include "kernels/placement/placement.hpp"
#include "kernels/sampling/sampling.hpp"

namespace wsesim::layers {

// All must outlive the job, which resolves each `auto` in them.
struct ModelKeys {
  const Aggregation& work;
  std::vector<LayerConfig>& layers;
  const SamplingConfig* sampling;  // Null for the whole graph.
  const PlacementConfig& placement;
  EdgeLoop edge_loop;
  StreamKeys& streams;
  bool store_graph;
};

std::unique_ptr<Job> make_model_job(const ModelKeys& keys);

}  // namespace wsesim::layers
