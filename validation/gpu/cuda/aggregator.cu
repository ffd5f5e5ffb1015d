#include <algorithm>
#include <climits>
#include <memory>

#include "validation/gpu/cuda/aggregator.cuh"

namespace wsesim::gpu {
namespace {

struct Pieces {
  std::vector<Piece> all;
  std::vector<Siblings> siblings;
  std::array<Tier, kMostTiers> tiers{};
  int blocks = 0;
};

Pieces cut_rows(const Graph& graph, const std::vector<int>& longest_first, const AggregateVariant& variant) {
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
Launch launch_of(const DeviceGraph& matrix, AggregateArguments<T> arguments,
                 const AggregateVariant& variant) {
  const Pieces host = cut_rows(matrix.graph, matrix.longest_first, variant);
  const std::size_t long_pieces = host.siblings.size();
  const dim3 grid(host.blocks, ((arguments.row_packets - 1) >> variant.lanes_log2) + 1);
  const auto pieces = std::make_shared<DeviceArray<Piece>>(host.all);
  const auto siblings = std::make_shared<DeviceArray<Siblings>>(host.siblings);
  const auto partials =
      std::make_shared<DeviceArray<float>>(long_pieces * arguments.row_packets * Packet<T>::kValues);
  const auto arrivals = std::make_shared<DeviceArray<unsigned>>(grid.y * long_pieces);
  std::ranges::copy(host.tiers, arguments.tiers);
  arguments.pieces = pieces->data();
  arguments.siblings = siblings->data();
  arguments.sources = reinterpret_cast<const int*>(matrix.sources.data());
  arguments.lanes_log2 = variant.lanes_log2;
  arguments.partials = partials->data();
  arguments.arrivals = arrivals->data();
  const auto choose = variant.in_flight == 2   ? kernel_for<T, 2>
                      : variant.in_flight == 4 ? kernel_for<T, 4>
                                               : kernel_for<T, 8>;
  const auto kernel = choose(arguments.max, arguments.weights != nullptr);
  return [=, arrays = std::tuple(pieces, siblings, partials, arrivals)](cudaStream_t stream) {
    kernel<<<grid, kBlockThreads, 0, stream>>>(arguments);
  };
}

// Varies one choice at a time, for at most two rounds.
template <class T>
AggregateVariant fastest_variant(const DeviceGraph& matrix, const AggregateArguments<T>& arguments) {
  std::vector<int> widths{2};
  while (widths.back() < 5 && (1 << widths.back()) < arguments.row_packets)
    widths.push_back(widths.back() + 1);
  AggregateVariant best{.lanes_log2 = widths.back()};
  std::map<std::string, double> tried;
  const auto seconds = [&](const AggregateVariant& variant) {
    const auto [found, is_new] = tried.try_emplace(variant.name());
    if (is_new) found->second = trial(launch_of(matrix, arguments, variant));
    return found->second;
  };
  const auto vary = [&](int AggregateVariant::* choice, const std::vector<int>& values) {
    AggregateVariant variant = best;
    for (const int value : values) {
      variant.*choice = value;
      if (seconds(variant) < seconds(best)) best = variant;
    }
  };
  for (int round = 0; round < 2; ++round) {
    vary(&AggregateVariant::depth, {4, 8, 16, 32, 64, 128, 512});
    vary(&AggregateVariant::lanes_log2, widths);
    vary(&AggregateVariant::in_flight, {2, 4, 8});
    vary(&AggregateVariant::by_length, {0, 1});
  }
  return best;
}

}  // namespace

DeviceGraph::DeviceGraph(const Graph& of) : graph(of), sources(of.sources), longest_first(of.vertices) {
  if (graph.entries() > INT_MAX - 1024)
    throw std::runtime_error("the baseline takes at most 2 billion entries");
  for (std::size_t row = 0; row < longest_first.size(); ++row) longest_first[row] = static_cast<int>(row);
  std::ranges::stable_sort(longest_first, std::greater(), [&](int row) { return graph.in_degree(row); });
}

template <class T>
Tuned tuned_aggregation(DeviceGraph& matrix, const AggregateArguments<T>& arguments) {
  const auto [found, is_new] = matrix.variants.try_emplace({sizeof(T), arguments.row_packets});
  if (is_new) found->second = fastest_variant(matrix, arguments);
  return {launch_of(matrix, arguments, found->second), found->second.name()};
}

template Tuned tuned_aggregation(DeviceGraph&, const AggregateArguments<float>&);
template Tuned tuned_aggregation(DeviceGraph&, const AggregateArguments<__half>&);

}  // namespace wsesim::gpu
