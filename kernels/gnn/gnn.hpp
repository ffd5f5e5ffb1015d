// The gnn kernel: one aggregation over a graph, under a choice of mapping and placement.
#pragma once

#include "kernels/gnn/mappings/mapping.hpp"
#include "kernels/graph/load.hpp"

namespace wsesim {

class GnnKernel : public Kernel {
 public:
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
  virtual SelfLoops usual_loops() const { return SelfLoops::Keep; }
  virtual void load_workload(const RunSettings& settings, Report& report);

  GraphConfig graph_config_;
  PlacementConfig placement_config_;
  std::string feature_file_;
  EdgeLoop edge_loop_ = EdgeLoop::Plain;
  MappingKeys mapping_;
  bool store_graph_ = false;

  Aggregation work_;
  std::unique_ptr<Layout> layout_;
};

KernelType gnn_kernel();

}  // namespace wsesim
