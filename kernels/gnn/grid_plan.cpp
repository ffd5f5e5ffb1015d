#include "kernels/gnn/grid_plan.hpp"

#include <cmath>

#include "kernels/gnn/grid_census.hpp"
#include "sim/core/error.hpp"

namespace wsesim {
namespace {

// The tiers of the columns, or of the rows.
struct LinePlan {
  TierDepths depths;
  int items = 0;       // The most that a PE handles.
  double steps = 0;    // Of its datapath, for one wavelet of each.
  double latency = 0;  // Of a pass, in cycles.
  int far_items = 0;   // Those of the first tier.

  double cycles(double wavelets) const { return steps * wavelets + latency; }
};

// `pe_cycles` is the latency that each PE of a segment adds.
LinePlan plan_line(const TierPeaks& peaks, int length, int tiers, double wavelets, double pe_cycles) {
  constexpr double kTierCycles = 80;  // Its few vector set-ups.
  constexpr double kCopySteps = 0.25;
  constexpr double kLeastGain =
      1.02;  // For each tier, since more of them cost colours, queues and host time.
  std::optional<std::pair<double, LinePlan>> best;
  const int deepest =
      tiers == 1 ? 0
                 : std::min(kMaxDepth, static_cast<int>(std::bit_width(static_cast<unsigned>(length))) - 1);
  for (int chosen = 1; chosen < 2 << deepest; chosen += 2) {
    LinePlan plan;
    for (int depth = 0; depth <= deepest; ++depth) {
      if ((chosen >> depth & 1) != 0) plan.depths.push_back(depth);
    }
    if (std::ssize(plan.depths) - (1 << plan.depths.back() == length ? 1 : 0) > tiers) continue;
    double handicap = 1;
    for (std::size_t tier = 0; tier < plan.depths.size(); ++tier) {
      const int items =
          peaks[plan.depths[tier]][tier + 1 < plan.depths.size() ? plan.depths[tier + 1] : kMaxDepth + 1];
      const int pes = divide_up(length, 1 << plan.depths[tier]);
      plan.items += items;
      if (tier == 0) plan.far_items = items;
      plan.steps += items * (pes > 1 ? 1 + 1.0 / pes : kCopySteps);
      plan.latency += kTierCycles + (pes - 1) * pe_cycles;
      handicap *= kLeastGain;
    }
    if (const double cost = handicap * plan.cycles(wavelets); !best || cost < best->first)
      best = {cost, plan};
  }
  return best->second;
}

// Handing the turn to the next owner of a column.
constexpr double kTurnCycles = 6;
// The two chains of a row run one after the other.
double chain_cycles(const Machine& machine) {
  return 2.0 * (machine.fabric.hop_cycles + 2 * machine.fabric.ramp_cycles + machine.pe.forward_cycles);
}

// The most that any PE or line of a replica has.
struct Peaks {
  Mesh replica;
  int features = 0;
  std::int64_t owned = 0;
  std::int64_t entries = 0;
  std::int64_t rows_used = 0;
  LinePlan sources;
  LinePlan rows;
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
  int padded(int width) const { return divide_up(width, work_.granule()) * work_.granule(); }

  Estimate estimate(const Peaks& peaks, int tile, bool compact) const {
    constexpr int kPaddingBytes = 64;
    constexpr int kLeastWindow = 8;
    const std::int64_t x_bytes = bytes_of(work_.dtype);
    const std::int64_t y_bytes = bytes_of(work_.accumulate);
    std::int64_t left =
        sram_bytes_ - kPaddingBytes - tile * y_bytes -
        peaks.owned * (padded(peaks.features) * (x_bytes + y_bytes) + 4) -
        peaks.entries * (work_.has_coefficients() ? 8 : 4) -
        (compact ? peaks.rows_used * (tile * y_bytes + 2) : peaks.rows.items * y_bytes * tile);

    // One buffer serves both kinds of window if x and y have one type. Each window also has three 4-byte
    // starts.
    const std::int64_t item_bytes =
        tile * (x_bytes + (compact && work_.dtype != work_.accumulate ? y_bytes : 0));
    const int longest = std::max({peaks.sources.items, compact ? peaks.rows.items : 0, 1});
    const auto window_bytes = [&](int window) { return window * item_bytes + 12 * (longest / window + 2); };
    int window = static_cast<int>(
        std::clamp<std::int64_t>(left / item_bytes, 1, std::min(longest, EdgeList::kMaxIndex)));
    while (window > kLeastWindow && window_bytes(window) > left) window -= divide_up(window, 64);
    window = std::max(window, std::min(longest, kLeastWindow));
    left -= window_bytes(window);

    const auto evened = [window](int items) {
      return items == 0 ? 1 : divide_up(items, divide_up(items, window));
    };
    const GridTiling tiling{tile, evened(peaks.sources.items), compact ? evened(peaks.rows.items) : 0};
    return {tiling, cycles(peaks, tiling), std::max<std::int64_t>(0, -left)};
  }

  double cycles(const Peaks& peaks, GridTiling tiling) const {
    constexpr double kWindowCycles = 80;  // Its few vector set-ups.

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
                             divide_up(peaks.sources.items, tiling.source_window));
    // Where many vertices stay near, a PE's entries crowd into some of the windows, and a column waits for
    // each.
    constexpr double kCrowding = 1.5;
    if (peaks.sources.items > tiling.source_window)
      pass *= 1 + kCrowding * std::max(0.0, 1 - 1.0 * peaks.sources.far_items / peaks.sources.items);
    pass += peaks.sources.cycles(x_wavelets) + peaks.rows.cycles(y_wavelets);
    if (tiling.row_window > 0 || work_.aggregator == Aggregator::Max) pass += peaks.rows.items * copy_cycles;
    if (work_.aggregator == Aggregator::Mean) pass += static_cast<double>(peaks.owned) * tiling.tile;
    if (tiling.row_window > 0) {
      pass += in_windows(static_cast<double>(peaks.rows_used), edge_cycles_ + 2 * copy_cycles,
                         divide_up(peaks.rows.items, tiling.row_window));
    }
    return pass * divide_up(peaks.features, tiling.tile);
  }

  const Aggregation& work_;
  const Machine& machine_;
  double edge_cycles_;
  std::optional<int> fixed_tile_;
  std::int64_t sram_bytes_;
};

Peaks peaks_of(const Census& census, const Aggregation& work, const Machine& machine, Mesh shape, int tiers) {
  const Mesh replica{machine.mesh.width / shape.width, machine.mesh.height / shape.height};
  const int features = divide_up(work.features, static_cast<int>(shape.size()));
  // Each tier of a column takes two colours and two queues each way, beside the rows' four and two.
  const auto queues = static_cast<int>(
      std::min(machine.pe.input_queue_wavelets.size(), machine.pe.output_queue_wavelets.size()));
  const int column_tiers = std::clamp(std::min(queues - 2, machine.fabric.colors - 4) / 2, 1, tiers);
  Peaks peaks{replica, features, census.most_owned(replica), census.most_entries(replica)};
  peaks.sources = plan_line(census.source_peaks(replica), replica.height, column_tiers,
                            features * bytes_of(work.dtype) / 4.0, kTurnCycles);
  peaks.rows = plan_line(census.destination_peaks(replica), replica.width, tiers,
                         features * bytes_of(work.accumulate) / 4.0, chain_cycles(machine));
  // As if entries fell into rows at random. Real graphs use fewer.
  const double rows = std::max(peaks.rows.items, 1);
  peaks.rows_used = std::llround(rows * (1 - std::exp(-static_cast<double>(peaks.entries) / rows)));
  return peaks;
}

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

PlacementGoal grid_goal(const Aggregation& work, EdgeLoop loop, const Machine& machine, GridChoices choices) {
  // The part of a line's vertices that a PE handles. It is about this on annealed social and citation graphs.
  const double handled = choices.tiers > 1 ? 0.5 : 1;
  std::optional<std::pair<double, PlacementGoal>> best;
  for (const Mesh shape : replica_shapes(machine.mesh, work.features, choices)) {
    const Mesh replica{machine.mesh.width / shape.width, machine.mesh.height / shape.height};
    PlacementGoal goal = goal_for(PlacementGoal::Mapping::Grid, work, loop, machine,
                                  divide_up(work.features, static_cast<int>(shape.size())));
    goal.replica = replica;
    const double cycles =
        goal.entry_cycles * static_cast<double>(work.graph.entries()) / static_cast<double>(replica.size()) +
        goal.vector_cycles * handled * work.graph.vertices * (1.0 / replica.width + 1.0 / replica.height) +
        (replica.height * kTurnCycles + replica.width * chain_cycles(machine)) / handled;
    if (!best || cycles < best->first) best = {cycles, goal};
  }
  return best->second;
}

GridPlan plan_grid(const MappingInput& input, const Machine& machine, GridChoices choices,
                   std::int64_t sram_bytes) {
  const Estimator estimator(input, machine, choices.feature_tile, sram_bytes);
  const Census census(input);
  const Mesh mesh = machine.mesh;
  std::optional<std::tuple<Estimate, Mesh, Peaks>> best;
  for (const Mesh shape : replica_shapes(mesh, input.work.features, choices)) {
    const Peaks peaks = peaks_of(census, input.work, machine, shape, choices.tiers);
    const Estimate estimate = estimator.best(peaks);
    if (!best || estimate < std::get<Estimate>(*best)) best = {estimate, shape, peaks};
  }

  auto [estimate, shape, peaks] = *best;
  GridBlocks blocks(input, peaks.replica,
                    {South, peaks.sources.depths, input.placement, peaks.replica, census.reach()},
                    {East, peaks.rows.depths, input.placement, peaks.replica, census.reach()});
  peaks.sources.items = blocks.sources.most_items();
  peaks.rows.items = blocks.destinations.most_items();
  peaks.rows_used = std::ranges::max_element(blocks.blocks, {}, &GridBlock::rows_used)->rows_used;
  return {shape, estimator.best(peaks).tiling, std::move(blocks)};
}

}  // namespace wsesim
