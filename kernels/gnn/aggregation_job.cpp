#include "kernels/gnn/aggregation_job.hpp"

#include "kernels/gnn/gnn_report.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::layers {
namespace {

struct Destinations {
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  bool contains(std::uint32_t vertex) const { return vertex >= first && vertex < end; }
};

// Runs with about equally many entries and vertices. None is empty, so there may be fewer than `count`.
std::vector<Destinations> divide(const Graph& graph, int count) {
  std::vector<Destinations> runs;
  const auto run_of = [&](std::uint32_t vertex) {
    return (graph.row_start[vertex] + vertex) * count / (graph.entries() + graph.vertices);
  };
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
    if (vertex == 0 || run_of(vertex) != run_of(vertex - 1)) runs.push_back({vertex});
    runs.back().end = vertex + 1;
  }
  return runs;
}

// A resident aggregation over a part of the graph, or all of it.
class Window final : public GnnKernel {
 public:
  Window(const AggregationKeys& keys, Destinations destinations)
      : keys_(keys), whole_(keys.work), destinations_(destinations) {}

  Program load(const RunSettings& settings, Report& report) override {
    Program program(settings.machine);
    load_workload(settings, report);
    try {
      layout_ = keys_.mapping.chosen().build(work_, keys_.edge_loop, keys_.placement, program, report);
      program.check_sram();
    } catch (const FitError& error) {
      throw FitError("{}. A larger mesh has less on each PE", error.what());
    }
    report_placement(work_, keys_.placement.strategy, *layout_, program, report);
    report.host_bytes = host_bytes(work_, program, settings.numerics);
    return program;
  }

  // A mapping keeps an x and a y for each vertex, but only the x that is read and the y that is wanted are
  // copied.
  HostCopy inputs(const Program& program) const {
    return HostCopy::of_arrays(program, [&](const ArrayImage& array) {
      return std::string_view(array.name) == "x" ? share_of(sources_) : array.contents.fill ? 1.0 : 0.0;
    });
  }
  HostCopy outputs(const Program& program) const {
    return HostCopy::of_arrays(program, [&](const ArrayImage& array) {
      return std::string_view(array.name) == "y" ? share_of(destinations_.end - destinations_.first) : 0;
    });
  }

  // Into the y of the whole graph.
  void read_y(const Result& result, std::span<float> y) const {
    const std::size_t features = work_.features;
    std::vector<float> own(vertices_.size() * features);
    layout_->read_y(result, own);
    std::copy_n(&own[number_of(destinations_.first) * features],
                (destinations_.end - destinations_.first) * features, &y[destinations_.first * features]);
  }

 private:
  double share_of(std::size_t vertices) const {
    return static_cast<double>(vertices) / static_cast<double>(vertices_.size());
  }
  std::uint32_t number_of(std::uint32_t vertex) const {
    return std::ranges::lower_bound(vertices_, vertex) - vertices_.begin();
  }

  void load_workload(const RunSettings& settings, Report& /*report*/) override {
    const Graph& graph = whole_.graph;
    std::vector<bool> is_read(graph.vertices);
    for (std::uint64_t entry = graph.row_start[destinations_.first];
         entry < graph.row_start[destinations_.end]; ++entry)
      is_read[index_of(graph.sources[entry])] = true;
    sources_ = std::ranges::count(is_read, true);
    for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
      if (is_read[vertex] || destinations_.contains(vertex)) vertices_.push_back(vertex);
    }
    if (destinations_.end - destinations_.first == graph.vertices) {
      work_ = whole_;
      return;
    }
    // The degrees in gcn's coefficients are those of the whole graph, so the coefficients become weights.
    const Aggregator aggregator = whole_.aggregator == Aggregator::Gcn ? Aggregator::Sum : whole_.aggregator;
    work_ = {subgraph(), whole_.features, aggregator, whole_.dtype, whole_.accumulate, whole_.seed};
    if (!settings.numerics) return;
    const std::size_t features = whole_.features;
    work_.given_x.resize(vertices_.size() * features);
    for (std::size_t index = 0; index < vertices_.size(); ++index)
      whole_.read_x(vertices_[index], 0, std::span(work_.given_x).subspan(index * features, features));
  }

  Graph subgraph() const {
    const Graph& graph = whole_.graph;
    Graph part{static_cast<std::uint32_t>(vertices_.size())};
    for (const std::uint32_t vertex : vertices_) {
      const std::uint64_t end = graph.row_start[destinations_.contains(vertex) ? vertex + 1 : vertex];
      for (std::uint64_t entry = graph.row_start[vertex]; entry < end; ++entry) {
        part.sources.push_back(VertexId{number_of(index_of(graph.sources[entry]))});
        if (whole_.has_coefficients())
          part.weights.push_back(static_cast<float>(whole_.coefficient(vertex, entry)));
      }
      part.row_start.push_back(part.entries());
    }
    return part;
  }

  const AggregationKeys& keys_;
  const Aggregation& whole_;
  Destinations destinations_;
  std::vector<std::uint32_t> vertices_;  // Ascending.
  std::size_t sources_ = 0;
};

class AggregationJob final : public Job {
 public:
  explicit AggregationJob(AggregationKeys keys) : keys_(std::move(keys)) {}

  Program load(const RunSettings& settings, Report& report) override {
    choose_windows(settings);
    first_ = std::make_unique<Window>(keys_, windows_.front());
    Report own;
    Program program = first_->load(settings, own);
    copies_ = {first_->inputs(program), first_->outputs(program)};
    report.host_bytes = own.host_bytes;
    if (windows_.size() == 1) {
      report.chosen = own.chosen;
      std::ranges::move(own.figures, std::back_inserter(report.figures));
      std::ranges::move(own.datasets, std::back_inserter(report.datasets));
      report.bounds = own.bounds;
    } else {
      report.lines.push_back(
          {"Windows", fmt::format("{} runs of destinations, each with the sources that it reads. The first:",
                                  windows_.size())});
      report.left_out.emplace_back("the host's work to cut the windows, and changing routes between them");
    }
    std::ranges::move(own.lines, std::back_inserter(report.lines));
    report.figures.push_back({"host_windows", std::ssize(windows_)});
    report.figures.push_back({"extrapolated", false});
    return program;
  }

  void run_others(const RunSettings& settings, const Simulator& simulate) override {
    if (settings.numerics) y_.resize(std::size_t{keys_.work.graph.vertices} * keys_.work.features);
    const HostLink link(settings.machine, simulate, keys_.streams.extrapolate);
    in_ = link.transact(Way::In, {copies_[0]});
    out_ = link.transact(Way::Out, {copies_[1]});
    for (const Destinations destinations : std::span(windows_).subspan(1)) {
      Window window(keys_, destinations);
      Report unused;
      const Program program = window.load(settings, unused);
      in_ += link.transact(Way::In, {window.inputs(program)});
      out_ += link.transact(Way::Out, {window.outputs(program)});
      take(window, simulate(program, settings.numerics));
    }
  }

  void conclude(const RunSettings& settings, const Result& result, Report& report) override {
    take(*first_, result);
    if (windows_.size() > 1)
      report.whole_run = {cycles_, fmt::format("the sum of {} windows", windows_.size())};
    report_link(in_, out_, cycles_, report);
    if (settings.numerics) report_values(keys_.work, std::move(y_), settings.store_values, report);
  }

 private:
  void take(const Window& window, const Result& result) {
    cycles_ += result.cycles;
    if (!y_.empty()) window.read_y(result, y_);
  }

  // Why the first window that does not fit does not, or nothing.
  std::string misfit(const RunSettings& settings, std::span<const Destinations> windows) const {
    RunSettings without_values = settings;
    without_values.numerics = false;
    for (const Destinations destinations : windows) {
      try {
        Report unused;
        Window(keys_, destinations).load(without_values, unused);
      } catch (const FitError& error) {
        return error.what();
      }
    }
    return "";
  }

  void choose_windows(const RunSettings& settings) {
    const Graph& graph = keys_.work.graph;
    std::optional<int>& given = keys_.streams.host_windows;
    for (int count = given.value_or(1);;) {
      if (count > 1 && keys_.placement.names_files()) {
        throw InputError(
            "placement.file and placement.export are for a whole graph, but this one goes in windows, which "
            "are each "
            "placed afresh");
      }
      windows_ = divide(graph, count);
      const std::string reason = misfit(settings, windows_);
      if (reason.empty()) {
        given = count;
        return;
      }
      if (given) throw FitError("{}, and so do more kernel.host_windows", reason);
      if (count == 1) require_hub_fits(settings);
      count = more_windows(count, graph.vertices);
      if (count == 0) throw FitError("even in {} windows: {}", with_commas(std::ssize(windows_)), reason);
    }
  }

  void require_hub_fits(const RunSettings& settings) const {
    const Graph& graph = keys_.work.graph;
    if (keys_.placement.names_files()) return;
    std::uint32_t hub = 0;
    for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex)
      hub = graph.in_degree(vertex) > graph.in_degree(hub) ? vertex : hub;
    if (const std::string reason = misfit(settings, std::array{Destinations{hub, hub + 1}}); !reason.empty())
      throw FitError("no window can hold vertex {} with its {} neighbours: {}", graph.original_id(hub),
                     graph.in_degree(hub), reason);
  }

  AggregationKeys keys_;
  std::vector<Destinations> windows_;
  std::unique_ptr<Window> first_;
  std::array<HostCopy, 2> copies_;  // Of the first window, in and out.
  LinkTime in_;
  LinkTime out_;
  std::int64_t cycles_ = 0;
  std::vector<float> y_;
};

}  // namespace

std::unique_ptr<Job> make_aggregation_job(const AggregationKeys& keys) {
  return std::make_unique<AggregationJob>(keys);
}

}  // namespace wsesim::layers
