// Cuts a graph's rows into pieces for aggregate_kernel.cuh, and searches for its fastest variant. Like a
// placement on the wafer, neither is timed.
#include <climits>

#include "validation/gpu/cuda/cusparse_baseline.cuh"

namespace wsesim::gpu {
namespace {

struct Variant {
  int lanes_log2 = 5;
  int depth = 32;  // The most entries that one group reads.
  int in_flight = 4;
  int by_length = 1;  // Sorting keeps a warp's rows alike, and the graph's own order may keep x in the cache.

  std::string name() const {
    return "lanes=" + std::to_string(1 << lanes_log2) + " depth=" + std::to_string(depth) +
           " in_flight=" + std::to_string(in_flight) + (by_length != 0 ? " sorted" : "");
  }
};

struct Pieces {
  std::vector<Piece> all;
  std::vector<Siblings> siblings;
  std::array<Tier, kMostTiers> tiers{};
  int blocks = 0;
};

Pieces cut_rows(const Graph& graph, const std::vector<int>& longest_first, const Variant& variant) {
  Pieces pieces;
  const auto add_row = [&](int row, int team_entries, bool with_siblings) {
    const auto entries = static_cast<int>(graph.in_degree(row));
    const Siblings siblings{static_cast<int>(pieces.all.size()), std::max(entries - 1, 0) / team_entries + 1};
    const auto cut = [&](std::uint64_t k) {
      return static_cast<int>(graph.row_start[row] + k * entries / siblings.count);
    };
    for (int k = 0; k < siblings.count; ++k) {
      pieces.all.push_back({row, cut(k), cut(k + 1), entries});
      if (with_siblings) pieces.siblings.push_back(siblings);
    }
  };
  const int last_tier = kBlockThreadsLog2 - variant.lanes_log2;
  auto next = longest_first.begin();
  for (int tier = 0; tier < kMostTiers; ++tier) {
    const auto first = static_cast<int>(pieces.all.size());
    if (tier < last_tier) {
      const unsigned team_entries = variant.depth << (last_tier - tier);
      while (next != longest_first.end() && graph.in_degree(*next) > team_entries / 2)
        add_row(*next++, team_entries, tier == 0);
    } else if (tier == last_tier) {
      for (std::uint32_t k = 0; k < graph.vertices; ++k) {
        const int row = variant.by_length != 0 ? longest_first[k] : static_cast<int>(k);
        if (graph.in_degree(row) <= variant.depth) add_row(row, variant.depth, false);
      }
    }
    const auto end = static_cast<int>(pieces.all.size());
    pieces.tiers[tier] = {pieces.blocks, first, end};
    pieces.blocks += (end - first + (1 << tier) - 1) >> tier;
  }
  return pieces;
}

template <class T, int kInFlight>
auto kernel_for(bool max, bool weighted) {
  if (max) return weighted ? aggregate<T, true, true, kInFlight> : aggregate<T, true, false, kInFlight>;
  return weighted ? aggregate<T, false, true, kInFlight> : aggregate<T, false, false, kInFlight>;
}

template <class T>
class Tuner {
 public:
  explicit Tuner(AggregationProblem<T>& problem)
      : problem_(problem),
        weights_(problem.has_weights() ? problem.template coefficients<float>(false) : std::vector<float>()),
        longest_first_(problem.graph.vertices) {
    for (std::size_t row = 0; row < longest_first_.size(); ++row) longest_first_[row] = static_cast<int>(row);
    std::ranges::stable_sort(longest_first_, std::greater(),
                             [&](int row) { return problem.graph.in_degree(row); });
  }

  // Varies one choice at a time, for two rounds.
  Timed best() {
    std::vector<int> widths{2};
    while (widths.back() < 5 && (1 << widths.back()) < problem_.row_packets)
      widths.push_back(widths.back() + 1);
    best_.lanes_log2 = widths.back();
    with_launch(best_, [&](const Launch& launch) { best_seconds_ = trial(launch); });
    for (int round = 0; round < 2; ++round) {
      vary(&Variant::depth, {4, 8, 16, 32, 64, 128, 512});
      vary(&Variant::lanes_log2, widths);
      vary(&Variant::in_flight, {2, 4, 8});
      vary(&Variant::by_length, {0, 1});
    }
    Timed timed{.variant = best_.name()};
    with_launch(best_, [&](const Launch& launch) {
      timed.timing = measure(launch);
      problem_.verify(launch, "the tuned kernel (" + timed.variant + ")");
    });
    return timed;
  }

 private:
  void vary(int Variant::* choice, const std::vector<int>& values) {
    const Variant start = best_;
    for (const int value : values) {
      if (value == start.*choice) continue;
      Variant variant = start;
      variant.*choice = value;
      with_launch(variant, [&](const Launch& launch) {
        const double seconds = trial(launch);
        if (seconds >= best_seconds_) return;
        best_seconds_ = seconds;
        best_ = variant;
      });
    }
  }

  void with_launch(const Variant& variant, const std::function<void(const Launch&)>& use) {
    const Pieces host = cut_rows(problem_.graph, longest_first_, variant);
    const auto long_pieces = static_cast<int>(host.siblings.size());
    const dim3 grid(host.blocks, ((problem_.row_packets - 1) >> variant.lanes_log2) + 1);
    const DeviceArray<Piece> pieces(host.all);
    const DeviceArray<Siblings> siblings(host.siblings);
    const DeviceArray<float> partials(long_pieces * problem_.pitch);
    const DeviceArray<unsigned> arrivals(std::size_t{grid.y} * long_pieces);
    AggregateArguments<T> arguments{.pieces = pieces.data(),
                                    .siblings = siblings.data(),
                                    .sources = reinterpret_cast<const int*>(problem_.sources.data()),
                                    .weights = weights_.data(),
                                    .x = reinterpret_cast<const Packet<T>*>(problem_.x.data()),
                                    .y = reinterpret_cast<Packet<T>*>(problem_.y.data()),
                                    .row_packets = problem_.row_packets,
                                    .lanes_log2 = variant.lanes_log2,
                                    .mean = problem_.is_mean(),
                                    .partials = partials.data(),
                                    .arrivals = arrivals.data()};
    std::ranges::copy(host.tiers, arguments.tiers);
    const auto choose = variant.in_flight == 2   ? kernel_for<T, 2>
                        : variant.in_flight == 4 ? kernel_for<T, 4>
                                                 : kernel_for<T, 8>;
    const auto kernel = choose(problem_.is_max(), problem_.has_weights());
    use([&](cudaStream_t stream) { kernel<<<grid, kBlockThreads, 0, stream>>>(arguments); });
  }

  AggregationProblem<T>& problem_;
  DeviceArray<float> weights_;
  std::vector<int> longest_first_;
  Variant best_;
  double best_seconds_ = 0;
};

template <class T>
Baselines time_both(const Graph& graph, const AggregationWork& work) {
  AggregationProblem<T> problem(graph, work);
  return {Tuner<T>(problem).best(), time_cusparse(problem)};
}

}  // namespace

Baselines time_aggregation(const Graph& graph, const AggregationWork& work) {
  if (graph.entries() == 0 || graph.entries() > INT_MAX - 1024) {
    throw std::runtime_error("the baseline needs a graph of 1 to 2 billion entries");
  }
  return work.dtype == "f16" ? time_both<__half>(graph, work) : time_both<float>(graph, work);
}

}  // namespace wsesim::gpu
