#include "kernels/gnn/mappings/grid/plan.hpp"

#include "kernels/gnn/mappings/grid/estimate.hpp"
#include "kernels/gnn/mappings/grid/rounds.hpp"
#include "sim/core/error.hpp"

namespace wsesim {
namespace {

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
        "each needs at least one of the {} features",
        mesh.width, mesh.height, features);
  }
  return shapes;
}

Mesh best_shape(const std::vector<Mesh>& shapes, const GridEstimator& estimator, const auto& peaks_of) {
  std::vector<std::pair<std::int64_t, double>> scores;
  for (const Mesh shape : shapes)
    scores.push_back(
        std::ranges::min(estimator.tilings(peaks_of(shape)), {}, &TilingEstimate::score).score());
  return shapes[std::ranges::min_element(scores) - scores.begin()];
}

// The waiting in source ranges is counted, in place of the guess, for each tiling that could win.
GridTiling best_tiling(std::vector<TilingEstimate> tilings, const GridBlocks& blocks,
                       const ReplicaPeaks& peaks) {
  const auto is_counted = [&](const TilingEstimate& each) {
    return each.tiling.rounds == 1 && each.tiling.source_range < peaks.sources.items;
  };
  for (TilingEstimate& each : tilings) {
    if (is_counted(each)) each.waited_entries = 0;
  }
  std::ranges::stable_sort(tilings, {}, &TilingEstimate::score);
  const TilingEstimate* best = tilings.data();
  for (TilingEstimate& each : tilings) {
    if (best->score() < each.score()) break;
    if (is_counted(each))
      each.waited_entries =
          static_cast<double>(blocks.slowest_column(each.tiling.source_range) - peaks.entries);
    if (each.score() < best->score()) best = &each;
  }
  return best->tiling;
}

}  // namespace

ReplicaCost expected_replica(const Aggregation& work, EdgeLoop loop, const Machine& machine,
                             GridChoices choices) {
  // The tiling is left out, so that a config with its `auto` resolved aims for the same.
  const GridEstimator estimator(work, loop, machine, {.tiers = choices.tiers},
                                machine.pe.sram_bytes - machine.pe.reserved_bytes);
  const Mesh shape = best_shape(replica_shapes(machine.mesh, work.features, choices), estimator,
                                [&](Mesh each) { return estimator.annealed_peaks(each); });
  const ReplicaPeaks peaks = estimator.annealed_peaks(shape);
  using enum PlacementCost::End;
  const PlacementCost sliced = placement_cost(Source, Destination, work, loop, machine, peaks.features);
  return {peaks.replica, sliced.entry_cycles, sliced.vector_cycles, peaks.rows.depths, peaks.sources.depths};
}

Mesh best_replicas(const MappingInput& input, const Machine& machine, GridChoices choices,
                   std::int64_t sram_bytes) {
  const GridEstimator estimator(input.work, input.edge_loop, machine, choices, sram_bytes);
  return best_shape(replica_shapes(machine.mesh, input.work.features, choices), estimator,
                    [&, census = Census(input)](Mesh each) { return estimator.peaks(census, each); });
}

GridPlan plan_grid(const MappingInput& input, const Machine& machine, GridChoices choices,
                   std::int64_t sram_bytes) {
  const GridEstimator estimator(input.work, input.edge_loop, machine, choices, sram_bytes);
  const Census census(input);
  const Mesh shape = best_shape(replica_shapes(machine.mesh, input.work.features, choices), estimator,
                                [&](Mesh each) { return estimator.peaks(census, each); });
  ReplicaPeaks peaks = estimator.peaks(census, shape);
  GridBlocks blocks(input, peaks.replica,
                    {South, peaks.sources.depths, input.placement, peaks.replica, census.reach()},
                    {East, peaks.rows.depths, input.placement, peaks.replica, census.reach()});
  peaks.sources.items = blocks.sources.most_items();
  peaks.rows.items = blocks.destinations.most_items();
  peaks.rows_used = std::ranges::max_element(blocks.blocks, {}, &GridBlock::rows_used)->rows_used;
  const GridTiling tiling = best_tiling(estimator.tilings(peaks), blocks, peaks);
  if (tiling.rounds > 1) {
    blocks.sources.deal(tiling.rounds, tiling.source_range,
                        even_rounds(input, peaks.replica, blocks.sources, tiling.rounds));
    blocks = GridBlocks(input, peaks.replica, std::move(blocks.sources), std::move(blocks.destinations));
  }
  return {shape, tiling, std::move(blocks)};
}

}  // namespace wsesim
