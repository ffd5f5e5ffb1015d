// A mapping turns an aggregation and a placement into a program.
#pragma once

#include <memory>
#include <span>

#include "kernels/gnn/model/aggregation.hpp"
#include "kernels/gnn/ops/edge_loop.hpp"
#include "kernels/placement/placement.hpp"
#include "sim/run/kernel.hpp"

namespace wsesim {

// All three must outlive the program.
struct MappingInput {
  const Aggregation& work;
  const Placement& placement;
  EdgeLoop edge_loop = EdgeLoop::Plain;
};

// For a PE that handles `features` of each vector.
inline PlacementGoal goal_for(PlacementGoal::Mapping mapping, const Aggregation& work, EdgeLoop loop,
                              const Machine& machine, int features) {
  return {mapping, edge_overhead_cycles(loop, machine.costs) + features / 2.0,
          features * bytes_of(work.dtype) / 4.0};
}

class Mapping {
 public:
  virtual ~Mapping() = default;

  // Its keys under `kernel`.
  virtual void declare(Parameters& p) = 0;
  // Where it works on an entry, and at what cost, for the strategies that look at edges.
  virtual PlacementGoal goal(const Aggregation& work, EdgeLoop loop, const Machine& machine) const = 0;
  // Resolves the keys that goal() depends on, for a placement that aimed for it. Says whether that
  // changed the goal.
  virtual bool revise_goal(const MappingInput&, const Machine&) { return false; }
  // What vertices are placed on.
  virtual Mesh units(Mesh mesh) const { return mesh; }

  // Resolves its `auto` keys. A layout that is too large may be left for Program::check() to refuse.
  virtual void build(const MappingInput& input, Program& program, Report& report) = 0;
  // The entries that a PE works on.
  virtual std::int64_t entries_at(Coord pe) const = 0;
  // Copies the outputs into `y`, which is [vertex, feature] and starts as zeros.
  virtual void read_y(const Result& result, std::span<float> y) const = 0;
};

// Keeps the largest of the PEs' needs of one resource.
inline void raise_bound(Bound& bound, std::int64_t cycles, Coord at) {
  if (cycles > bound.cycles)
    bound = {bound.resource, "PE (" + std::to_string(at.x) + ", " + std::to_string(at.y) + ")", cycles};
}

struct MappingType {
  std::string name;
  std::unique_ptr<Mapping> (*make)();
};

std::unique_ptr<Mapping> make_grid_mapping();
std::unique_ptr<Mapping> make_shards_mapping();
std::unique_ptr<Mapping> make_owner_mapping();

// The first is the default.
inline std::vector<MappingType> mapping_types() {
  return {{"grid", make_grid_mapping}, {"shards", make_shards_mapping}, {"owner", make_owner_mapping}};
}

}  // namespace wsesim
