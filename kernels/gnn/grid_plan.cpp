#include "kernels/gnn/grid_plan.hpp"

#include <cmath>

#include "sim/core/error.hpp"

namespace wsesim {
namespace {

// The most that any PE or line of a replica has.
struct Peaks {
  Mesh replica;
  int features = 0;
  std::int64_t owned = 0;
  std::int64_t entries = 0;
  std::int64_t rows_used = 0;
  int sources = 0;
  int rows = 0;
};

struct Estimate {
  GridTiling tiling;
  double cycles = 0;
  std::int64_t bytes_over = 0;  // Beyond the SRAM.

  bool operator<(const Estimate& other) const {
    return std::pair(bytes_over, cycles) < std::pair(other.bytes_over, other.cycles);
  }
};

class Estimator {
 public:
  Estimator(const MappingInput& input, const Machine& machine, std::optional<int> tile,
            std::int64_t sram_bytes)
      : work_(input.work),
        machine_(machine),
        edge_cycles_(edge_overhead_cycles(input.edge_loop, machine.costs)),
        fixed_tile_(tile),
        sram_bytes_(sram_bytes) {}

  Estimate best(const Peaks& peaks) const {
    std::optional<Estimate> best;
    for (int tiles = 1; tiles <= peaks.features; ++tiles) {
      const int tile =
          padded(fixed_tile_ ? std::min(*fixed_tile_, peaks.features) : divide_up(peaks.features, tiles));
      for (const bool compact : {false, true}) {
        const Estimate candidate = estimate(peaks, tile, compact);
        if (!best || candidate < *best) best = candidate;
      }
      if (fixed_tile_) break;
    }
    return *best;
  }

 private:
  int padded(int width) const { return divide_up(width, granule_of(work_)) * granule_of(work_); }

  Estimate estimate(const Peaks& peaks, int tile, bool compact) const {
    constexpr int kPaddingBytes = 64;
    constexpr int kLeastWindow = 8;
    const std::int64_t x_bytes = bytes_of(work_.dtype);
    const std::int64_t y_bytes = bytes_of(work_.accumulate);
    std::int64_t left = sram_bytes_ - kPaddingBytes - tile * y_bytes -
                        peaks.owned * (padded(peaks.features) * (x_bytes + y_bytes) + 4) -
                        peaks.entries * (work_.has_coefficients() ? 8 : 4) -
                        (compact ? peaks.rows_used * (tile * y_bytes + 2) : peaks.rows * y_bytes * tile);

    // One buffer serves both kinds of window if x and y have one type. Each window also has a 4-byte start.
    const std::int64_t item_bytes =
        tile * (x_bytes + (compact && work_.dtype != work_.accumulate ? y_bytes : 0));
    const int longest = std::max({peaks.sources, compact ? peaks.rows : 0, 1});
    const auto window_bytes = [&](int window) { return window * item_bytes + 8 * (longest / window + 2); };
    int window = static_cast<int>(
        std::clamp<std::int64_t>(left / item_bytes, 1, std::min(longest, EdgeList::kMaxIndex)));
    while (window > kLeastWindow && window_bytes(window) > left) window -= divide_up(window, 64);
    window = std::max(window, std::min(longest, kLeastWindow));
    left -= window_bytes(window);

    const auto evened = [window](int items) {
      return items == 0 ? 1 : divide_up(items, divide_up(items, window));
    };
    const GridTiling tiling{tile, evened(peaks.sources), compact ? evened(peaks.rows) : 0};
    return {tiling, cycles(peaks, tiling), std::max<std::int64_t>(0, -left)};
  }

  double cycles(const Peaks& peaks, GridTiling tiling) const {
    constexpr double kWindowCycles = 80;  // Its few vector set-ups.
    constexpr double kTurnCycles = 6;
    const auto [width, height] = peaks.replica;
    const PeDescription& pe = machine_.pe;
    const double element_cycles =
        work_.has_coefficients() ? 1.0 / pe.simd.f32_multiply : 8.0 / pe.read_bytes_per_cycle;
    const double copy_cycles = 1.0 * tiling.tile / pe.simd.f32;
    const double x_wavelets = tiling.tile * bytes_of(work_.dtype) / 4.0;
    const double y_wavelets = tiling.tile * bytes_of(work_.accumulate) / 4.0;
    // A line waits for its slowest PE in every window, which is about two deviations above the mean.
    const auto in_windows = [](double operations, double each, int windows) {
      return windows * kWindowCycles +
             each * (operations + 2 * std::sqrt(operations) * (std::sqrt(std::max(windows, 1)) - 1));
    };

    double pass = in_windows(static_cast<double>(peaks.entries), edge_cycles_ + tiling.tile * element_cycles,
                             divide_up(peaks.sources, tiling.source_window));
    pass +=
        peaks.sources * (height > 1 ? x_wavelets * (1 + 1.0 / height) : copy_cycles) + height * kTurnCycles;
    pass += peaks.rows * (copy_cycles + (width > 1 ? y_wavelets * (1 + 1.0 / width) : copy_cycles));
    pass += 2.0 * width * (machine_.fabric.hop_cycles + 2 * machine_.fabric.ramp_cycles + pe.forward_cycles);
    if (work_.aggregator == Aggregator::Mean)
      pass += static_cast<double>(peaks.owned) * (edge_cycles_ + tiling.tile);
    if (tiling.row_window > 0) {
      pass += in_windows(static_cast<double>(peaks.rows_used), edge_cycles_ + 2 * copy_cycles,
                         divide_up(peaks.rows, tiling.row_window));
    }
    return pass * divide_up(peaks.features, tiling.tile);
  }

  const Aggregation& work_;
  const Machine& machine_;
  double edge_cycles_;
  std::optional<int> fixed_tile_;
  std::int64_t sram_bytes_;
};

// Counts on the whole mesh, from which those of any replica follow without another pass over the entries.
class Census {
 public:
  explicit Census(const MappingInput& input)
      : mesh_(input.placement.units),
        entries_(mesh_.size()),
        owned_(mesh_.size()),
        sources_(mesh_.width),
        rows_(mesh_.height) {
    const Graph& graph = input.work.graph;
    const std::vector<bool> is_source = find_sources(graph);
    std::vector<std::uint16_t> column_of(graph.vertices);
    for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex)
      column_of[vertex] = input.placement.at(vertex).x;
    for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
      const Coord at = input.placement.at(vertex);
      ++owned_[mesh_.index(at)];
      sources_[at.x] += is_source[vertex] ? 1 : 0;
      rows_[at.y] += graph.in_degree(vertex) > 0 ? 1 : 0;
      for (const VertexId source : graph.sources_of(vertex))
        ++entries_[mesh_.index({column_of[index_of(source)], at.y})];
    }
  }

  Peaks peaks(Mesh replica, int features) const {
    Peaks peaks{replica, features, most(owned_, mesh_, replica), most(entries_, mesh_, replica)};
    peaks.sources = static_cast<int>(most(sources_, {mesh_.width, 1}, {replica.width, 1}));
    peaks.rows = static_cast<int>(most(rows_, {1, mesh_.height}, {1, replica.height}));
    // As if entries fell into rows at random. Real graphs use fewer.
    const double rows = std::max(peaks.rows, 1);
    peaks.rows_used = std::llround(rows * (1 - std::exp(-static_cast<double>(peaks.entries) / rows)));
    return peaks;
  }

 private:
  static std::int64_t most(const std::vector<std::int64_t>& counts, Mesh whole, Mesh replica) {
    std::vector<std::int64_t> folded(replica.size());
    for (int y = 0; y < whole.height; ++y) {
      for (Coord at{0, y}; at.x < whole.width; ++at.x)
        folded[replica.index(fold(at, whole, replica))] += counts[whole.index(at)];
    }
    return std::ranges::max(folded);
  }

  Mesh mesh_;
  std::vector<std::int64_t> entries_;
  std::vector<std::int64_t> owned_;
  std::vector<std::int64_t> sources_;
  std::vector<std::int64_t> rows_;
};

// Every number up to 8, and then about four to each doubling.
bool is_worth_trying(int count) {
  return count % static_cast<int>(std::bit_ceil(divide_up(static_cast<unsigned>(count), 8U))) == 0;
}

std::vector<Mesh> replica_shapes(Mesh mesh, int features, GridChoices choices) {
  std::vector<Mesh> shapes;
  for (int across = 1; across <= mesh.width; ++across) {
    for (int down = 1; down <= std::min(mesh.height, features / across); ++down) {
      if (choices.replica_columns && across != *choices.replica_columns) continue;
      const bool wanted = choices.replicas
                              ? across * down == *choices.replicas
                              : (choices.replica_columns || is_worth_trying(across)) && is_worth_trying(down);
      if (wanted) shapes.push_back({across, down});
    }
  }
  if (shapes.empty()) {
    throw InputError(
        "kernel.replicas: they must form a rectangle, replica_columns wide, within the {} x {} mesh, and "
        "each needs "
        "at least one of the {} features",
        mesh.width, mesh.height, features);
  }
  return shapes;
}

}  // namespace

GridPlan plan_grid(const MappingInput& input, const Machine& machine, GridChoices choices,
                   std::int64_t sram_bytes) {
  const Estimator estimator(input, machine, choices.feature_tile, sram_bytes);
  const Census census(input);
  const Mesh mesh = machine.mesh;
  std::optional<std::tuple<Estimate, Mesh, Peaks>> best;
  for (const Mesh shape : replica_shapes(mesh, input.work.features, choices)) {
    const Peaks peaks = census.peaks({mesh.width / shape.width, mesh.height / shape.height},
                                     divide_up(input.work.features, static_cast<int>(shape.size())));
    const Estimate estimate = estimator.best(peaks);
    if (!best || estimate < std::get<Estimate>(*best)) best = {estimate, shape, peaks};
  }

  auto [estimate, shape, peaks] = *best;
  GridBlocks blocks(input, peaks.replica);
  peaks.rows_used = std::ranges::max_element(blocks.blocks, {}, &GridBlock::rows_used)->rows_used;
  return {shape, estimator.best(peaks).tiling, std::move(blocks)};
}

}  // namespace wsesim
