#include "kernels/gnn/grid_aggregation.hpp"

#include "sim/core/text.hpp"

namespace wsesim {
namespace {

Items window_of(int index, int size, int items) {
  return {index * size, std::min(items, (index + 1) * size)};
}

Items load_range(Pe& pe, const Array<std::uint32_t>& starts, int index) {
  return {static_cast<int>(pe.load(starts, index)), static_cast<int>(pe.load(starts, index + 1))};
}

}  // namespace

GridAggregation::GridAggregation(const MappingInput& input, Program& program, GridChoices choices,
                                 std::int64_t sram_bytes, Color first_color)
    : work_(input.work),
      edge_loop_(input.edge_loop),
      plan_(plan_grid(input, program.machine(), choices, sram_bytes)),
      gather_phase_(program.phase("gather")),
      accumulate_phase_(program.phase("accumulate")),
      reduce_phase_(program.phase("reduce")),
      arrays_(used().size()) {
  prepare_tables();
  lay_lines(program.machine(), first_color);
}

GridChoices GridAggregation::choices() const {
  return {static_cast<int>(plan_.replicas.size()), plan_.replicas.width, plan_.tiling.tile};
}

Mesh GridAggregation::used() const {
  return {replica().width * plan_.replicas.width, replica().height * plan_.replicas.height};
}

GridAggregation::Seat GridAggregation::seat(Coord at) const {
  const Coord local{at.x % replica().width, at.y % replica().height};
  const int index = static_cast<int>(plan_.replicas.index({at.x / replica().width, at.y / replica().height}));
  return {index,
          local,
          replica().index(local),
          columns_[index * replica().width + local.x],
          rows_[index * replica().height + local.y],
          arrays_[used().index(at)]};
}

FeatureTiles GridAggregation::tiles(Coord at) const {
  return {FeatureTiles::part(work_.features, seat(at).replica, static_cast<int>(plan_.replicas.size())),
          plan_.tiling.tile, granule_of(work_)};
}

std::span<const std::uint32_t> GridAggregation::x_vertices(Coord at) const {
  return plan_.blocks.sources.members[seat(at).block];
}

std::span<const std::uint32_t> GridAggregation::y_vertices(Coord at) const {
  return plan_.blocks.destinations.members[seat(at).block];
}

std::int64_t GridAggregation::entries_at(Coord at) const {
  return used().contains(at) ? tables_[seat(at).block].edges.size() : 0;
}

void GridAggregation::prepare_tables() {
  GridBlocks& blocks = plan_.blocks;
  row_scales_.resize(replica().size());
  for (std::size_t block = 0; block < replica().size(); ++block) {
    const Coord local = replica().coord(block);
    tables_.emplace_back(std::exchange(blocks.blocks[block], {}), plan_.tiling,
                         blocks.sources.starts[local.x].back(), blocks.destinations.starts[local.y].back());
    if (work_.aggregator != Aggregator::Mean) continue;
    for (const std::uint32_t vertex : blocks.destinations.members[block]) {
      if (work_.graph.in_degree(vertex) > 0)
        row_scales_[block].push_back(static_cast<float>(work_.row_scale(vertex)));
    }
  }
}

void GridAggregation::lay_lines(const Machine& machine, Color first_color) {
  const auto color = [&](int offset) { return static_cast<Color>(static_cast<int>(first_color) + offset); };
  const auto [width, height] = replica();
  for (std::size_t index = 0; index < plan_.replicas.size(); ++index) {
    const Coord corner{plan_.replicas.coord(index).x * width, plan_.replicas.coord(index).y * height};
    for (int x = 0; x < width; ++x) {
      columns_.emplace_back(machine, Line{neighbor(corner, East, x), South, height}, color(0), color(1),
                            plan_.blocks.sources.starts[x]);
    }
    for (int y = 0; y < height; ++y) {
      rows_.emplace_back(Line{neighbor(corner, South, y), East, width}, std::array{color(2), color(3)},
                         std::array{color(4), color(5)}, plan_.blocks.destinations.starts[y]);
    }
  }
}

void GridAggregation::route(Program& program) const {
  for (const AllGather& column : columns_) column.route(program);
  for (const ReduceScatter& row : rows_) row.route(program);
}

GridScratch GridAggregation::allocate_scratch(PeBuilder& pe, std::span<GridAggregation* const> sharing) {
  const Type x_type = sharing.front()->work_.dtype;
  const Type y_type = sharing.front()->work_.accumulate;
  std::int64_t sources = 0;
  std::int64_t sums = 0;
  std::int64_t row_window = 0;
  std::int64_t product = 0;
  for (const GridAggregation* each : sharing) {
    const std::int64_t tile = each->tiles(pe.at()).width(0);
    sources = std::max(sources, each->plan_.tiling.source_window * tile);
    sums = std::max(sums, each->tables_[each->seat(pe.at()).block].sums * tile);
    row_window = std::max(row_window, each->plan_.tiling.row_window * tile);
    if (each->work_.has_coefficients() && each->work_.combine() == Opcode::Max)
      product = std::max(product, tile);
  }
  GridScratch scratch;
  if (product > 0) scratch.product = pe.allocate("scratch", y_type, product);
  pe.align_to_banks();
  scratch.sources = pe.allocate("window", x_type, x_type == y_type ? std::max(sources, row_window) : sources);
  pe.align_to_banks(4);  // Keeps the two sources of a multiply-add out of one bank, for any even tile.
  scratch.sums = pe.allocate("partial sums", y_type, sums);
  if (row_window > 0)
    scratch.row_window = x_type == y_type ? scratch.sources : pe.allocate("window", y_type, row_window);
  return scratch;
}

void GridAggregation::allocate(PeBuilder& pe, const GridScratch& scratch) {
  const std::size_t block = seat(pe.at()).block;
  const GridTables& tables = tables_[block];
  arrays_[used().index(pe.at())] = {scratch,
                                    EdgeTable::allocate(pe, tables.edges),
                                    allocate_copy(pe, "entries", tables.edge_starts),
                                    allocate_copy(pe, "entries", tables.row_of_sum),
                                    allocate_copy(pe, "entries", tables.sum_starts),
                                    allocate_copy(pe, "coefficients", row_scales_[block])};
}

Task GridAggregation::run(Pe& pe, Buffer x, Buffer y) const {
  const Seat own = seat(pe.at());
  const FeatureTiles features = tiles(pe.at());
  const int owned = static_cast<int>(x_vertices(pe.at()).size());
  for (int tile = 0; tile < features.count(); ++tile) {
    const ItemArray results = features.view(y, tile, owned, own.row.owned(own.local.x).first);
    co_await accumulate(pe, own, features.view(x, tile, owned, own.column.owned(own.local.y).first));
    co_await reduce(pe, own, results);
    co_await scale(pe, own, results);
    pe.work({.loops = 1});
  }
}

Task GridAggregation::accumulate(Pe& pe, const Seat& own, ItemArray x) const {
  const Arrays& arrays = own.arrays;
  const ItemArray sums{arrays.scratch.sums, x.width};
  EdgeOperation operation{edge_loop_, work_.combine(), arrays.scratch.product};
  if (work_.has_coefficients() && work_.combine() == Opcode::Add) operation.opcode = Opcode::MultiplyAdd;
  co_await pe.enter(accumulate_phase_);
  co_await pe.move(sums[{0, tables_[own.block].sums}], work_.identity());
  for (int index = 0; index + 1 < arrays.edge_starts.size; ++index) {
    const Items window = window_of(index, plan_.tiling.source_window, own.column.items());
    co_await pe.enter(gather_phase_);
    co_await own.column.gather(pe, own.local.y, window, x, {arrays.scratch.sources, x.width, window.first});
    co_await pe.enter(accumulate_phase_);
    co_await run_edges(pe, operation, arrays.table, load_range(pe, arrays.edge_starts, index), sums,
                       {arrays.scratch.sources, x.width});
    pe.work({.loops = 1});
  }
  pe.release(arrays.scratch.sources);
}

Task GridAggregation::reduce(Pe& pe, const Seat& own, ItemArray y) const {
  const Arrays& arrays = own.arrays;
  const ItemArray sums{arrays.scratch.sums, y.width};
  co_await pe.enter(reduce_phase_);
  if (plan_.tiling.row_window == 0)
    co_await own.row.reduce(pe, own.local.x, {0, own.row.items()}, work_.combine(), sums, y);
  for (int index = 0; index + 1 < arrays.sum_starts.size; ++index) {
    const Items window = window_of(index, plan_.tiling.row_window, own.row.items());
    const ItemArray spread{arrays.scratch.row_window, y.width, window.first};
    const Items used_sums = load_range(pe, arrays.sum_starts, index);
    co_await pe.move(spread[window], work_.identity());
    charge_edges(pe, edge_loop_, used_sums.count());
    for (int sum = used_sums.first; sum < used_sums.end; ++sum) {
      const int row = window.first + pe.load(arrays.row_of_sum, sum);
      co_await pe.move(spread[{row, row + 1}], sums[{sum, sum + 1}]);
    }
    co_await own.row.reduce(pe, own.local.x, window, work_.combine(), spread, y);
    pe.work({.loops = 1});
  }
  pe.release(arrays.scratch.sums);
  if (plan_.tiling.row_window > 0) pe.release(arrays.scratch.row_window);
}

Task GridAggregation::scale(Pe& pe, const Seat& own, ItemArray y) {
  for (int i = 0; i < own.arrays.row_scales.size; ++i) {
    const Operand row = y[{y.first + i, y.first + i + 1}];
    pe.work({.loads = 1, .loops = 1, .descriptor_updates = 1});
    co_await pe.multiply(row, row, pe.load(own.arrays.row_scales, i));
  }
}

GridAggregation::Costs GridAggregation::costs(const Machine& machine) const {
  const double edge_cycles = edge_overhead_cycles(edge_loop_, machine.costs);
  Costs costs;
  auto& [hops, compute, ramp] = costs;
  for (std::size_t index = 0; index < used().size(); ++index) {
    const Coord at = used().coord(index);
    const Seat own = seat(at);
    const FeatureTiles features = tiles(at);
    const std::int64_t x_wavelets = features.total_width() * bytes_of(work_.dtype) / 4;
    const std::int64_t y_wavelets = features.total_width() * bytes_of(work_.accumulate) / 4;
    const std::int64_t gathered = (own.column.items() - own.column.owned(own.local.y).count()) * x_wavelets;
    const std::int64_t reduced = (own.row.items() - own.row.owned(own.local.x).count()) * y_wavelets;
    const auto edges =
        static_cast<std::int64_t>(static_cast<double>(entries_at(at) * features.count()) * edge_cycles);
    hops += gathered + reduced + (own.local.y == 0 ? own.column.control_hops() * features.count() : 0);
    if (edges + gathered + reduced > compute.cycles)
      compute = {"compute", fmt::format("PE {}", at), edges + gathered + reduced};
    if (std::max(gathered, reduced) > ramp.cycles)
      ramp = {"ramp", fmt::format("PE {}", at), std::max(gathered, reduced)};
  }
  return costs;
}

std::string GridAggregation::description() const {
  return fmt::format("grid: {} x {} replicas of {} x {} PEs, each with up to {} features in tiles of {}",
                     plan_.replicas.width, plan_.replicas.height, replica().width, replica().height,
                     divide_up(work_.features, static_cast<int>(plan_.replicas.size())), plan_.tiling.tile);
}

}  // namespace wsesim
