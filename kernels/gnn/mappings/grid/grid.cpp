// The grid mapping: one GridAggregation, with x and y, as a whole program.
#include "kernels/gnn/mappings/grid/aggregation.hpp"
#include "kernels/gnn/mappings/grid/rounds.hpp"

namespace wsesim {
namespace {

std::int64_t free_bytes(const Machine& machine) { return machine.pe.sram_bytes - machine.pe.reserved_bytes; }

class Grid final : public Mapping {
 public:
  void declare(Parameters& p) override {
    p.integer("replicas", choices_.replicas, {1, 1 << 20}, "",
              "Copies of the matrix, each with a slice of the features.");
    p.integer("replica_columns", choices_.replica_columns, {1, kMaxMeshSide}, "",
              "How many replicas lie side by side.");
    p.integer("feature_tile", choices_.feature_tile, {1, 1 << 20}, "features",
              "Features handled in one pass over the entries.");
    p.integer("tiers", choices_.tiers, {1, kMaxTiers}, "",
              "The most lengths of segment on a row or column. With 1, every vertex travels the whole line.");
    p.integer("rounds", choices_.rounds, {1, kMaxRounds}, "",
              "Parts that a column's sources are dealt into, where a PE cannot hold them all.");
  }

  PlacementGoal goal(const Aggregation& work, EdgeLoop loop, const Machine& machine) const override {
    return grid_goal(work, loop, machine, choices_);
  }

  bool revise_goal(const MappingInput& input, const Machine& machine) override {
    const Mesh aimed_for = goal(input.work, input.edge_loop, machine).replica->mesh;
    const Mesh best = best_replicas(input, machine, choices_, free_bytes(machine));
    choices_.replicas = static_cast<int>(best.size());
    choices_.replica_columns = best.width;
    return replica_of(machine.mesh, best) != aimed_for;
  }

  void build(const MappingInput& input, Program& program, Report& report) override {
    const Machine& machine = program.machine();
    work_ = &input.work;
    grid_ = std::make_unique<GridAggregation>(input, program, choices_, free_bytes(machine));
    choices_ = grid_->choices();
    grid_->route(program);
    for (std::size_t index = 0; index < grid_->used().size(); ++index)
      load_pe(program.at(grid_->used().coord(index)));

    const GridAggregation::Costs costs = grid_->costs(machine);
    report.lines.push_back({"Mapping", grid_->description()});
    report.bounds.insert(report.bounds.end(), {costs.compute, costs.ramp});
    report.figures.push_back({"expected_wavelet_hops", costs.wavelet_hops});
  }

  std::int64_t entries_at(Coord pe) const override { return grid_->entries_at(pe); }

  void read_y(const Result& result, std::span<float> y) const override {
    for (std::size_t index = 0; index < y_.size(); ++index) {
      const Coord at = grid_->used().coord(index);
      copy_y(*work_, grid_->tiles(at), grid_->y_vertices(at), result.floats(at, y_[index]), y);
    }
  }

 private:
  void load_pe(PeBuilder pe) {
    const FeatureTiles tiles = grid_->tiles(pe.at());
    const Buffer x = allocate_x(pe, *work_, tiles, grid_->x_vertices(pe.at()));
    const Buffer y = y_.emplace_back(pe.allocate("y", work_->accumulate, x.size));
    grid_->allocate(pe);
    pe.start("aggregate", [this, x, y](Pe& self) { return grid_->run(self, x, y); });
  }

  GridChoices choices_{.tiers = kMaxTiers};
  const Aggregation* work_ = nullptr;
  std::unique_ptr<GridAggregation> grid_;
  std::vector<Buffer> y_;  // Of each PE that is used.
};

}  // namespace

std::unique_ptr<Mapping> make_grid_mapping() { return std::make_unique<Grid>(); }

}  // namespace wsesim
