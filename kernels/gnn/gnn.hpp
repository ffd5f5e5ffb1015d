// The gnn kernel: one aggregation over a graph, under a choice of mapping and placement.
#pragma once

#include "kernels/gnn/mappings/mapping.hpp"
#include "kernels/graph/load.hpp"

namespace wsesim {

class GnnKernel : public Kernel {
 public:
  GnnKernel();

  void declare(Parameters& p) override;
  void declare_placement(Parameters& p, const AddedPlacements& added) override {
    placement_config_.declare(p, added);
  }
  void declare_output(Parameters& p) override;
  Program load(const RunSettings& settings, Report& report) override;
  void conclude(const RunSettings& settings, const Result& result, Report& report) override;

  const GraphConfig& graph_config() const { return graph_config_; }
  // Its graph is there after load().
  const Aggregation& workload() const { return work_; }

  virtual bool is_one_aggregation() const { return true; }

 protected:
  void declare_workload(Parameters& p);
  void declare_mapping(Parameters& p);
  Mapping& mapping() const { return *mappings_[mapping_index_]; }
  virtual void load_workload(const RunSettings& settings, Report& report);
  Placement place_on(const Machine& machine, const PlacementConfig& config) const;
  virtual std::string what_would_fit(Machine machine, const Setting& mapping_keys) const;

  GraphConfig graph_config_;
  PlacementConfig placement_config_;
  std::string feature_file_;
  EdgeLoop edge_loop_ = EdgeLoop::Plain;
  std::size_t mapping_index_ = 0;
  bool store_graph_ = false;

  Aggregation work_;
  Placement placement_;
  std::vector<std::unique_ptr<Mapping>> mappings_;  // As in mapping_types().
};

KernelType gnn_kernel();

}  // namespace wsesim
