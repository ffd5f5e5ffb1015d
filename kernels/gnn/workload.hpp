// What the gnn kernel computes, apart from any machine: one aggregation, or a model's layers on a batch.
#pragma once

#include "kernels/gnn/model/model.hpp"
#include "kernels/graph/load.hpp"
#include "kernels/sampling/sampling.hpp"
#include "sim/run/host.hpp"

namespace wsesim {

struct GnnWorkloadKeys {
  GraphConfig graph;
  Aggregation aggregation;  // With no graph and no x.
  std::string feature_file;
  std::vector<layers::LayerConfig> layers;
  bool is_sampled = false;
  SamplingConfig sampling;
  bool store_graph = false;  // output.graph

  void declare(Parameters& p);
};

struct GnnWorkload {
  // Reads the inputs, and reports what they are and what they need. `keys` must outlive this.
  GnnWorkload(const GnnWorkloadKeys& keys, const RunSettings& settings, Report& report);
  GnnWorkload(const GnnWorkload&) = delete;
  GnnWorkload& operator=(const GnnWorkload&) = delete;

  const GnnWorkloadKeys& keys;
  Aggregation aggregation;  // With layers, it has their graph, x and types.
  std::optional<layers::Model> model;
  Batch batch;  // Of the model.
};

// Sets Report::useful and Report::floor.
void report_needs(const GnnWorkload& work, const RunSettings& settings, Report& report);

}  // namespace wsesim
