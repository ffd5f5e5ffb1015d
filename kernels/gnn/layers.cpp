#include "kernels/gnn/layers.hpp"

#include "kernels/gnn/aggregation_job.hpp"
#include "kernels/gnn/model_job.hpp"
#include "sim/core/error.hpp"

namespace wsesim {
namespace layers {
namespace {

class LayersKernel final : public GnnKernel {
 public:
  void declare(Parameters& p) override {
    declare_workload(p);
    declare_layers(p, layers_);
    p.only_if(layers_.empty(), "there are no layers", [&] { mapping_.declare(p); });
    p.only_if(!layers_.empty(), "there are layers", [&] {
      p.optional_group("sampling", is_sampled_, [&] {
        sampling_.declare(p);
        p.require(sampling_.fanouts.size() == layers_.size(), "fanouts",
                  fmt::format("expected one for each of the {} layers", layers_.size()));
      });
      p.require(suits_layers(work_.aggregator), "aggregate",
                "with layers it is that of the sage layers, mean or sum. A gcn layer has its own");
    });
    p.only_if(!is_resident_, "run.data is host", [&] {
      p.integer("host_windows", streams_.host_windows, {1, kMostWindows}, "windows",
                "The parts in which the outputs are computed. auto: about the fewest that fit.");
    });
    p.flag("extrapolate", streams_.extrapolate,
           "Simulate a long stream on the host link only until it is steady. Without numerics, run large "
           "layers only on the rows and bands that can be the last to finish.");
  }

  void declare_placement(Parameters& p, const AddedPlacements& added) override {
    const bool is_padded = is_sampled_ && sampling_.form == SampleForm::Padded;
    p.only_if(!is_padded, "the sample is not padded", [&] { GnnKernel::declare_placement(p, added); });
  }

  bool times_host_link() const override { return true; }
  bool is_one_aggregation() const override { return layers_.empty(); }

  Program load(const RunSettings& settings, Report& report) override {
    is_resident_ = settings.data == DataHome::Resident;
    if (!is_resident_) {
      require_room_for_link(settings.machine);
    } else if (streams_.host_windows) {
      throw InputError("kernel.host_windows: would be ignored: it applies only if run.data is host");
    } else if (layers_.empty()) {
      if (!streams_.extrapolate)
        throw InputError(
            "kernel.extrapolate: would be ignored: it applies only to layers, or if run.data is host");
      return GnnKernel::load(settings, report);
    }
    load_workload(settings, report);
    if (layers_.empty()) {
      job_ = make_aggregation_job({work_, mapping_, placement_config_, edge_loop_, streams_});
    } else {
      std::erase_if(report.lines,
                    [](const SummaryLine& line) { return line.label == "Work"; });  // The model's follow.
      job_ = make_model_job({work_, layers_, is_sampled_ ? &sampling_ : nullptr, placement_config_,
                             edge_loop_, streams_, store_graph_});
    }
    return job_->load(settings, report);
  }

  void run_others(const RunSettings& settings, const Simulator& simulate) override {
    if (job_) job_->run_others(settings, simulate);
  }

  void conclude(const RunSettings& settings, const Result& result, Report& report) override {
    if (job_) {
      job_->conclude(settings, result, report);
    } else {
      GnnKernel::conclude(settings, result, report);
    }
  }

 private:
  SelfLoops usual_loops() const override { return layers::usual_loops(layers_, is_sampled_); }

  bool suits_layers(Aggregator aggregator) const {
    const bool has_sage = std::ranges::count(layers_, LayerType::Sage, &LayerConfig::type) > 0;
    return aggregator == Aggregator::Mean || aggregator == (has_sage ? Aggregator::Sum : Aggregator::Gcn);
  }

  std::vector<LayerConfig> layers_;
  bool is_sampled_ = false;
  bool is_resident_ = false;  // Known only from load() on, since `run` is read after `kernel`.
  SamplingConfig sampling_;
  StreamKeys streams_;
  std::unique_ptr<Job> job_;
};

}  // namespace
}  // namespace layers

KernelType gnn_kernel_with_layers() {
  return {"gnn", "Neighbour aggregation over a graph, y = A x, or the layers of a GCN or GraphSAGE model.",
          [] { return std::make_unique<layers::LayersKernel>(); }};
}

}  // namespace wsesim
