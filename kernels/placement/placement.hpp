// A placement gives each vertex a PE. x[v] starts there and y[v] ends there.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "kernels/graph/graph.hpp"
#include "sim/run/kernel.hpp"

namespace wsesim {

struct Placement {
  Mesh units;
  std::vector<std::uint32_t> pe;  // Of each vertex: y * units.width + x.

  Coord at(std::uint32_t vertex) const { return units.coord(pe[vertex]); }
};

// The cost that the strategies which look at edges try to keep low.
struct PlacementGoal {
  // Where entry (i, j), by which i aggregates from j, is worked on.
  enum class Mapping {
    Grid,    // In the column of j's PE and the row of i's.
    Shards,  // On j's unit.
    Owner,   // On i's PE, to which j's features travel along x and then y.
  };
  Mapping mapping = Mapping::Grid;
  double entry_cycles = 1;   // To work on one entry.
  double vector_cycles = 1;  // To move one feature vector over a link or ramp.

  // Under grid, the replica onto which the placement is expected to be scaled, and its own two costs.
  struct Replica {
    Mesh mesh;
    double entry_cycles = 1;
    double vector_cycles = 1;
    // The tiers that its lines are expected to have. See segments.hpp.
    std::vector<int> row_depths{0};
    std::vector<int> column_depths{0};
  };
  std::optional<Replica> replica;  // Only anneal looks at it.
};

struct PlacementConfig {
  std::string strategy = "random";
  std::string start = "balanced";  // What anneal refines.
  double effort = 1;
  std::string file;
  std::optional<std::int64_t> seed;
  std::string export_file;
  std::map<std::string, std::shared_ptr<PlacementStrategy>> from_plugins;  // By name. declare() fills it.

  void declare(Parameters& p, const AddedPlacements& added = {});
  bool anneals() const { return strategy == "anneal"; }
};

// `units` is the mesh, or Mesh{1, height} to place on its rows. `run_seed` stands in for an unset seed.
// The placement is also written to config.export_file, if that is set.
Placement place(const Graph& graph, Mesh units, const PlacementConfig& config, const PlacementGoal& goal,
                std::uint64_t run_seed);

// Writes a CSV of vertex,x,y that the file strategy reads back exactly. A failure leaves an earlier file
// intact.
void export_placement(const std::string& path, const Graph& graph, const Placement& placement);

struct StrategyDescription {
  std::string name;
  std::string description;
};
std::vector<StrategyDescription> describe_strategies();

}  // namespace wsesim
