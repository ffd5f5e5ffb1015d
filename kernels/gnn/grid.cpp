// The grid mapping. The mesh is divided into replicas of the matrix, each with a slice of the features. For
// each tile of its slice, a PE gathers the sources of its column, works through its block of entries, and
// takes part in reducing the sums of its row to their owners.
#include "kernels/collectives/all_gather.hpp"
#include "kernels/collectives/reduce_scatter.hpp"
#include "kernels/gnn/features.hpp"
#include "kernels/gnn/grid_plan.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

struct GridArrays {
  Buffer x;
  Buffer y;
  Buffer sources;
  Buffer sums;
  Buffer row_window;
  EdgeTable table;
  Array<std::uint32_t> edge_starts;
  Array<std::uint16_t> row_of_sum;
  Array<std::uint32_t> sum_starts;
  Array<float> row_scales;
  EdgeOperation operation;
};

// A PE's part in the mapping.
struct Seat {
  int replica;
  Coord local;
  std::size_t block;
  const AllGather& column;
  const ReduceScatter& row;
  const GridArrays& arrays;
};

Items window_of(int index, int size, int items) {
  return {index * size, std::min(items, (index + 1) * size)};
}

Items load_range(Pe& pe, const Array<std::uint32_t>& starts, int index) {
  return {static_cast<int>(pe.load(starts, index)), static_cast<int>(pe.load(starts, index + 1))};
}

class Grid final : public Mapping {
 public:
  void declare(Parameters& p) override {
    p.integer("replicas", choices_.replicas, {1, 1 << 20}, "",
              "Copies of the matrix, each with a slice of the features.");
    p.integer("replica_columns", choices_.replica_columns, {1, kMaxMeshSide}, "",
              "How many replicas lie side by side.");
    p.integer("feature_tile", choices_.feature_tile, {1, 1 << 20}, "features",
              "Features handled in one pass over the entries.");
  }
  PlacementGoal::Mapping goal() const override { return PlacementGoal::Mapping::Grid; }

  void build(const MappingInput& input, Program& program, Report& report) override {
    work_ = &input.work;
    edge_loop_ = input.edge_loop;
    mesh_ = program.mesh();
    plan_ = plan_grid(input, program.machine(), choices_);
    choices_ = {static_cast<int>(plan_->replicas.size()), plan_->replicas.width, plan_->tiling.tile};
    gather_phase_ = program.phase("gather");
    accumulate_phase_ = program.phase("accumulate");
    reduce_phase_ = program.phase("reduce");
    prepare_tables();
    route_lines(program);
    arrays_.resize(mesh_.size());
    for_each_pe([&](Coord at) { load_pe(program.at(at)); });
    describe(program.machine(), report);
  }

  std::int64_t entries_at(Coord pe) const override {
    return used().contains(pe) ? tables_[seat(pe).block].edges.size() : 0;
  }

  void read_y(const Result& result, std::span<float> y) const override {
    for_each_pe([&](Coord at) {
      const Seat own = seat(at);
      copy_y(*work_, tiles(own.replica), plan_->blocks.destinations.members[own.block],
             result.floats(at, own.arrays.y), y);
    });
  }

 private:
  Mesh replica() const { return plan_->blocks.replica; }
  // What is left over when the mesh is divided stays idle.
  Mesh used() const {
    return {replica().width * plan_->replicas.width, replica().height * plan_->replicas.height};
  }
  void for_each_pe(const std::function<void(Coord)>& visit) const {
    for (std::size_t index = 0; index < used().size(); ++index) visit(used().coord(index));
  }

  Seat seat(Coord at) const {
    const Coord local{at.x % replica().width, at.y % replica().height};
    const int index =
        static_cast<int>(plan_->replicas.index({at.x / replica().width, at.y / replica().height}));
    return {index,
            local,
            replica().index(local),
            columns_[index * replica().width + local.x],
            rows_[index * replica().height + local.y],
            arrays_[mesh_.index(at)]};
  }

  FeatureTiles tiles(int index) const {
    return {FeatureTiles::part(work_->features, index, static_cast<int>(plan_->replicas.size())),
            plan_->tiling.tile, granule_of(*work_)};
  }

  void prepare_tables() {
    GridBlocks& blocks = plan_->blocks;
    row_scales_.resize(replica().size());
    for (std::size_t block = 0; block < replica().size(); ++block) {
      const Coord local = replica().coord(block);
      tables_.emplace_back(std::exchange(blocks.blocks[block], {}), plan_->tiling,
                           blocks.sources.starts[local.x].back(), blocks.destinations.starts[local.y].back());
      if (work_->aggregator != Aggregator::Mean) continue;
      for (const std::uint32_t vertex : blocks.destinations.members[block]) {
        if (work_->graph.in_degree(vertex) > 0)
          row_scales_[block].push_back(static_cast<float>(work_->row_scale(vertex)));
      }
    }
  }

  void route_lines(Program& program) {
    const auto [width, height] = replica();
    for (std::size_t index = 0; index < plan_->replicas.size(); ++index) {
      const Coord corner{plan_->replicas.coord(index).x * width, plan_->replicas.coord(index).y * height};
      for (int x = 0; x < width; ++x) {
        columns_
            .emplace_back(Line{neighbor(corner, East, x), South, height}, Color{0}, Color{1},
                          plan_->blocks.sources.starts[x])
            .route(program);
      }
      for (int y = 0; y < height; ++y) {
        rows_
            .emplace_back(Line{neighbor(corner, South, y), East, width}, std::array{Color{2}, Color{3}},
                          std::array{Color{4}, Color{5}}, plan_->blocks.destinations.starts[y])
            .route(program);
      }
    }
  }

  void load_pe(PeBuilder pe) {
    const Seat own = seat(pe.at());
    const GridTables& tables = tables_[own.block];
    const FeatureTiles features = tiles(own.replica);
    const std::vector<std::uint32_t>& members = plan_->blocks.sources.members[own.block];
    const std::int64_t tile = features.width(0);
    const auto [_, source_window, row_window] = plan_->tiling;
    const bool shares_window = work_->dtype == work_->accumulate;

    GridArrays& arrays = arrays_[mesh_.index(pe.at())];
    arrays.x = allocate_x(pe, *work_, features, members);
    arrays.y = pe.allocate("y", work_->accumulate, std::ssize(members) * features.total_width());
    arrays.table = EdgeTable::allocate(pe, tables.edges);
    arrays.edge_starts = allocate_copy(pe, "entries", tables.edge_starts);
    arrays.row_of_sum = allocate_copy(pe, "entries", tables.row_of_sum);
    arrays.sum_starts = allocate_copy(pe, "entries", tables.sum_starts);
    arrays.row_scales = allocate_copy(pe, "coefficients", row_scales_[own.block]);
    arrays.operation = {edge_loop_, work_->combine()};
    if (work_->has_coefficients() && work_->combine() == Opcode::Add)
      arrays.operation.opcode = Opcode::MultiplyAdd;
    if (work_->has_coefficients() && work_->combine() == Opcode::Max)
      arrays.operation.scratch = pe.allocate("scratch", work_->accumulate, tile);
    pe.align_to_banks();
    arrays.sources =
        pe.allocate("window", work_->dtype, std::max(source_window, shares_window ? row_window : 0) * tile);
    pe.align_to_banks(4);  // Keeps the two sources of a multiply-add out of one bank, for any even tile.
    arrays.sums = pe.allocate("partial sums", work_->accumulate, tables.sums * tile);
    if (row_window > 0)
      arrays.row_window =
          shares_window ? arrays.sources : pe.allocate("window", work_->accumulate, row_window * tile);
    pe.start("aggregate", [this](Pe& self) { return aggregate(self); });
  }

  Task aggregate(Pe& pe) const {
    const Seat own = seat(pe.at());
    const FeatureTiles features = tiles(own.replica);
    const int owned = static_cast<int>(plan_->blocks.sources.members[own.block].size());
    for (int tile = 0; tile < features.count(); ++tile) {
      const ItemArray y = features.view(own.arrays.y, tile, owned, own.row.owned(own.local.x).first);
      co_await accumulate(pe, own,
                          features.view(own.arrays.x, tile, owned, own.column.owned(own.local.y).first));
      co_await reduce(pe, own, y);
      co_await scale(pe, own, y);
      pe.work({.loops = 1});
    }
  }

  Task accumulate(Pe& pe, const Seat& own, ItemArray x) const {
    const GridArrays& arrays = own.arrays;
    const ItemArray sums{arrays.sums, x.width};
    co_await pe.enter(accumulate_phase_);
    co_await pe.move(sums[{0, tables_[own.block].sums}], work_->identity());
    for (int index = 0; index + 1 < arrays.edge_starts.size; ++index) {
      const Items window = window_of(index, plan_->tiling.source_window, own.column.items());
      co_await pe.enter(gather_phase_);
      co_await own.column.gather(pe, own.local.y, window, x, {arrays.sources, x.width, window.first});
      co_await pe.enter(accumulate_phase_);
      co_await run_edges(pe, arrays.operation, arrays.table, load_range(pe, arrays.edge_starts, index), sums,
                         {arrays.sources, x.width});
      pe.work({.loops = 1});
    }
    pe.release(arrays.sources);
  }

  Task reduce(Pe& pe, const Seat& own, ItemArray y) const {
    const GridArrays& arrays = own.arrays;
    const ItemArray sums{arrays.sums, y.width};
    co_await pe.enter(reduce_phase_);
    if (plan_->tiling.row_window == 0)
      co_await own.row.reduce(pe, own.local.x, {0, own.row.items()}, work_->combine(), sums, y);
    for (int index = 0; index + 1 < arrays.sum_starts.size; ++index) {
      const Items window = window_of(index, plan_->tiling.row_window, own.row.items());
      const ItemArray spread{arrays.row_window, y.width, window.first};
      const Items used_sums = load_range(pe, arrays.sum_starts, index);
      co_await pe.move(spread[window], work_->identity());
      charge_edges(pe, edge_loop_, used_sums.count());
      for (int sum = used_sums.first; sum < used_sums.end; ++sum) {
        const int row = window.first + pe.load(arrays.row_of_sum, sum);
        co_await pe.move(spread[{row, row + 1}], sums[{sum, sum + 1}]);
      }
      co_await own.row.reduce(pe, own.local.x, window, work_->combine(), spread, y);
      pe.work({.loops = 1});
    }
    pe.release(arrays.sums);
    if (plan_->tiling.row_window > 0) pe.release(arrays.row_window);
  }

  Task scale(Pe& pe, const Seat& own, ItemArray y) const {
    for (int i = 0; i < own.arrays.row_scales.size; ++i) {
      const Operand row = y[{y.first + i, y.first + i + 1}];
      pe.work({.loads = 1, .loops = 1, .descriptor_updates = 1});
      co_await pe.multiply(row, row, pe.load(own.arrays.row_scales, i));
    }
  }

  void describe(const Machine& machine, Report& report) const {
    const FeatureTiles widest = tiles(static_cast<int>(plan_->replicas.size()) - 1);
    report.lines.push_back(
        {"Mapping",
         fmt::format("grid: {} x {} replicas of {} x {} PEs, each with up to {} features in tiles of {}",
                     plan_->replicas.width, plan_->replicas.height, replica().width, replica().height,
                     widest.slice.count(), plan_->tiling.tile)});
    const double edge_cycles = edge_overhead_cycles(edge_loop_, machine.costs);
    Bound compute{"compute"};
    Bound ramp{"ramp"};
    std::int64_t hops = 0;
    for_each_pe([&](Coord at) {
      const Seat own = seat(at);
      const FeatureTiles features = tiles(own.replica);
      const std::int64_t x_wavelets = features.total_width() * bytes_of(work_->dtype) / 4;
      const std::int64_t y_wavelets = features.total_width() * bytes_of(work_->accumulate) / 4;
      const std::int64_t gathered = (own.column.items() - own.column.owned(own.local.y).count()) * x_wavelets;
      const std::int64_t reduced = (own.row.items() - own.row.owned(own.local.x).count()) * y_wavelets;
      const auto edges =
          static_cast<std::int64_t>(static_cast<double>(entries_at(at) * features.count()) * edge_cycles);
      hops += gathered + reduced + (own.local.y == 0 ? own.column.control_hops() * features.count() : 0);
      if (edges + gathered + reduced > compute.cycles)
        compute = {"compute", fmt::format("PE {}", at), edges + gathered + reduced};
      if (std::max(gathered, reduced) > ramp.cycles)
        ramp = {"ramp", fmt::format("PE {}", at), std::max(gathered, reduced)};
    });
    report.bounds.insert(report.bounds.end(), {compute, ramp});
    report.figures.push_back({"expected_wavelet_hops", hops});
  }

  GridChoices choices_;
  const Aggregation* work_ = nullptr;
  EdgeLoop edge_loop_ = EdgeLoop::Plain;
  Mesh mesh_;
  std::optional<GridPlan> plan_;
  PhaseId gather_phase_{};
  PhaseId accumulate_phase_{};
  PhaseId reduce_phase_{};
  std::vector<GridTables> tables_;              // By block.
  std::vector<std::vector<float>> row_scales_;  // By block.
  std::vector<AllGather> columns_;              // By replica, then by column.
  std::vector<ReduceScatter> rows_;
  std::vector<GridArrays> arrays_;  // By PE.
};

}  // namespace

std::unique_ptr<Mapping> make_grid_mapping() { return std::make_unique<Grid>(); }

}  // namespace wsesim
