#include "kernels/gnn/model_job.hpp"

#include "kernels/gnn/mappings/bands/model_report.hpp"
#include "kernels/gnn/mappings/bands/planner.hpp"
#include "kernels/gnn/model/layer_reference.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::layers {
namespace {

// About half a minute of the host's time.
constexpr double kLongStreamPeCycles = 4e9;

class ModelJob final : public Job {
 public:
  explicit ModelJob(const ModelKeys& keys) : keys_(keys), model_(keys.work, keys.layers) {}

  Program load(const RunSettings& settings, Report& report) override {
    const Graph& graph = model_.work.graph;
    machine_ = settings.machine;
    from_host_ = settings.data == DataHome::Host;
    may_extrapolate_ = keys_.streams.extrapolate && !settings.numerics;
    batch_ = keys_.sampling != nullptr ? sample(graph, *keys_.sampling, settings.seed)
                                       : whole_graph(graph, model_.depth());
    if (!batch_.is_forest) {
      const auto cost = PlacementCost::at_source(edge_overhead_cycles(keys_.edge_loop, machine_.costs), 1);
      placement_ = place(graph, {1, machine_.mesh.height}, keys_.placement, cost, settings.seed);
    }
    choose_windows();
    first_pass_ = pass_over(0);
    Program program = first_pass_->build();
    require_fit(program);

    if (from_host_) keys_.streams.host_windows = static_cast<int>(windows_.size());
    for (int layer = 0; layer < model_.depth(); ++layer) keys_.layers[layer].order = plan_.orders[layer];
    report_model(plan_, machine_, windows_, report);
    if (keys_.sampling != nullptr) report_sample(batch_, keys_.store_graph || settings.store_values, report);
    report_layout(*first_pass_, placement_, keys_.placement.strategy, machine_.mesh, report);
    report.host_bytes = host_bytes(program, batch_, settings.numerics);
    report_left_out(from_host_, keys_.sampling != nullptr, report);
    return program;
  }

  void run_others(const RunSettings& settings, const Simulator& simulate) override {
    if (settings.numerics) y_.resize(std::size_t{batch_.seeds()} * model_.layers.back().out);
    const HostLink link(machine_, simulate, keys_.streams.extrapolate);
    for (int window = 0; window < std::ssize(windows_) && from_host_; ++window) {
      const int times = times_of(window);
      if (times == 0) continue;
      const std::unique_ptr<ForwardPass> later = window == 0 ? nullptr : pass_over(window);
      const ForwardPass& pass = later ? *later : *first_pass_;
      std::vector<HostCopy> inputs = pass.inputs();
      if (window == 0 && keys_.sampling == nullptr)
        std::ranges::move(pass.weights(), std::back_inserter(inputs));
      const LinkTime in = link.transact(Way::In, inputs);
      const LinkTime out = link.transact(Way::Out, {pass.outputs()});
      in_ += in.repeated(times);
      out_ += out.repeated(times);
      if (!later) continue;
      const Program program = later->build();
      take(window, pass, simulate(program, settings.numerics), settings.numerics);
    }
  }

  void conclude(const RunSettings& settings, const Result& result, Report& report) override {
    take(0, *first_pass_, result, settings.numerics);
    if (settings.numerics) report.verification = verification_;
    const std::int64_t cycles = report_steps(plan_, time_, static_cast<int>(windows_.size()), report);
    if (from_host_) report_link(in_, out_, cycles, report);
    if (keys_.sampling != nullptr)
      report_rate(
          batch_.seeds(),
          static_cast<double>(report.whole_run ? report.whole_run->cycles : cycles) / machine_.clock_hz,
          report);
    if (settings.store_values) store_values(model_, std::move(y_), keys_.sampling != nullptr, report);
  }

 private:
  std::unique_ptr<ForwardPass> pass_over(int window) const {
    const double longest_stream =
        may_extrapolate_ ? kLongStreamPeCycles : std::numeric_limits<double>::infinity();
    return std::make_unique<ForwardPass>(plan_, windows_[window], machine_, longest_stream);
  }
  std::uint32_t first_seed(int window, int windows) const {
    return divide_up<std::uint64_t>(std::uint64_t{batch_.seeds()} * window, windows);
  }
  Rows rows_of(std::uint32_t first, std::uint32_t end) const {
    return {end - first == batch_.seeds() ? batch_ : part_of(batch_, first, end), placement_,
            machine_.mesh.height};
  }
  Plan plan_for(std::span<const Rows> windows) const {
    return make_plan(model_, windows, machine_, keys_.edge_loop, other_vertices(windows.front()));
  }

  // A resident graph has the x of every vertex on the mesh, sampled or not.
  int other_vertices(const Rows& rows) const {
    if (from_host_ || batch_.is_forest) return 0;
    std::vector<int> vertices(rows.height());
    for (const std::uint32_t row : placement_.pe) ++vertices[row];
    return std::ranges::max(vertices) - rows.most(model_.depth());
  }

  // Leaves a plan for the windows, or else for the first of them alone if not even that fits.
  void try_windows(int count) {
    windows_.clear();
    for (int window = 0; window < count; ++window) {
      windows_.push_back(rows_of(first_seed(window, count), first_seed(window + 1, count)));
      if (window == 0 || window + 1 == count) plan_ = plan_for(windows_);
      if (!plan_.fits) return;
    }
  }

  void choose_windows() {
    const std::optional<int> given = keys_.streams.host_windows;
    if (given && static_cast<std::uint32_t>(*given) > batch_.seeds())
      throw InputError("kernel.host_windows: there are only {} outputs to divide",
                       with_commas(batch_.seeds()));
    try_windows(given.value_or(1));
    if (plan_.fits || given || !from_host_ || !busiest_seed_fits()) return;
    for (int count = 1; !plan_.fits && (count = more_windows(count, batch_.seeds())) > 0;) try_windows(count);
  }

  bool busiest_seed_fits() const {
    std::uint32_t busiest = 0;
    for (std::uint32_t seed = 0; seed < batch_.seeds(); ++seed)
      busiest = batch_.edges_of(seed).size() > batch_.edges_of(busiest).size() ? seed : busiest;
    return plan_for(std::array{rows_of(busiest, busiest + 1)}).fits;
  }

  // The plan is for the fullest PE of any window, so it can be too large even if the first window is not.
  void require_fit(const Program& program) const {
    const char* advice =
        !from_host_ ? "A larger mesh has less on each PE, and run.data: host streams a graph in windows"
        : keys_.streams.host_windows ? "So may more kernel.host_windows"
                                     : "A larger mesh has less on each PE. More windows do not help";
    try {
      program.check_sram();
    } catch (const FitError& error) {
      throw FitError("{}. {}", error.what(), advice);
    }
    if (from_host_ && !plan_.fits)
      throw FitError("the SRAM is too small for the fullest window of these layers. {}", advice);
  }

  // How many windows this one stands for. Windows with equally many trees are the same program.
  int times_of(int window) const {
    if (!batch_.is_forest || !may_extrapolate_) return 1;
    const auto is_alike = [&](const Rows& rows) {
      return rows.batch().seeds() == windows_[window].batch().seeds();
    };
    const bool is_first = std::ranges::find_if(windows_, is_alike) - windows_.begin() == window;
    return is_first ? static_cast<int>(std::ranges::count_if(windows_, is_alike)) : 0;
  }

  void take(int window, const ForwardPass& pass, const Result& result, bool numerics) {
    time_ += pass.time(result).repeated(times_of(window));
    if (!numerics) return;
    const Batch& batch = windows_[window].batch();
    std::vector<float> inputs = inputs_of(model_, batch);
    for (int layer = 0; layer < model_.depth(); ++layer) {
      std::vector<float> outputs = pass.read(result, layer);
      verification_.merge(verify_layer(model_, layer, batch, inputs, outputs));
      inputs = std::move(outputs);
    }
    const std::size_t first = first_seed(window, static_cast<int>(windows_.size()));
    std::ranges::copy(inputs, &y_[first * model_.layers.back().out]);
  }

  ModelKeys keys_;
  Model model_;
  Machine machine_;
  bool from_host_ = false;
  bool may_extrapolate_ = false;  // The kernel's own work. What is left out has no values to verify.

  Batch batch_;
  Placement placement_;
  std::vector<Rows> windows_;
  Plan plan_;
  std::unique_ptr<ForwardPass> first_pass_;

  PassTime time_;
  LinkTime in_;
  LinkTime out_;
  Verification verification_;
  std::vector<float> y_;
};

}  // namespace

std::unique_ptr<Job> make_model_job(const ModelKeys& keys) { return std::make_unique<ModelJob>(keys); }

}  // namespace wsesim::layers
