// Annealing for the grid mapping, on one replica. A vertex moves along one axis at a time, which disturbs
// only half of its entries, and mostly to near a neighbour, which may shorten the segments that the two
// travel in.
#include <algorithm>

#include "kernels/placement/grid_load.hpp"
#include "kernels/placement/segments.hpp"

namespace wsesim {
namespace {

// The search ends at whichever of these comes first, times the effort.
constexpr double kMostSteps = 3e8;
constexpr double kMostTriesPerVertex = 600;
constexpr double kStepsPerTry = 12;  // Beside one for each neighbour.
// In units of what it costs for one vertex more to cross the whole replica.
constexpr double kFirstThreshold = 12;

// The weight of GridLoad::scatter_cycles(), which fades to nothing.
constexpr double kFirstPull = 8;

// Any position in the segment of that depth which holds `near`.
int beside(int near, int length, int depth, Random& random) {
  const int segment = segment_of(near, length, depth);
  const int first = segment_start(segment, length, depth);
  return first + static_cast<int>(random.below(segment_start(segment + 1, length, depth) - first));
}

int choose_position(const GridLoad& load, std::uint32_t vertex, GridLoad::Axis axis, Random& random) {
  const std::span<const VertexId> neighbors = load.neighbors(vertex, static_cast<int>(random.below(2)));
  const bool follows = !neighbors.empty() && random.below(3) > 0;
  const int near =
      load.position(follows ? index_of(neighbors[random.below(neighbors.size())]) : vertex, axis);

  const int depth = random.below(2) == 0 ? GridLoad::kDepths.back()
                                         : GridLoad::kDepths[random.below(GridLoad::kDepths.size())];
  return beside(near, load.length(axis), depth, random);
}

void search(const PlacementProblem& problem, GridLoad& load, Random& random) {
  const double first_threshold = kFirstThreshold * problem.goal.vector_cycles * 2 /
                                 (load.length(GridLoad::X) + load.length(GridLoad::Y));
  double cycles = load.cycles();
  double steps = 0;
  for (double tries = 0;; ++tries) {
    const double left =
        1 - std::max(steps / kMostSteps, tries / (kMostTriesPerVertex * problem.graph.vertices)) /
                problem.config.effort;
    if (left <= 0) return;
    const auto vertex = static_cast<std::uint32_t>(random.below(problem.graph.vertices));
    const GridLoad::Axis axis = random.below(2) == 0 ? GridLoad::X : GridLoad::Y;
    const int from = load.position(vertex, axis);
    const double scatter = load.scatter_cycles();
    steps += kStepsPerTry +
             static_cast<double>(load.neighbors(vertex, 0).size() + load.neighbors(vertex, 1).size());
    load.move(vertex, axis, choose_position(load, vertex, axis, random));
    const double moved = load.cycles();
    const double rise = moved - cycles + kFirstPull * left * (load.scatter_cycles() - scatter);
    if (rise <= first_threshold * left * left * random.unit()) {
      cycles = moved;
    } else {
      load.move(vertex, axis, from);
    }
  }
}

// Deals the vertices of each PE of the replica to the PEs of the whole mesh that fold onto it.
VertexPes unfold(const GridLoad& load, std::uint32_t vertices, Mesh replica, Mesh whole) {
  std::vector<std::vector<std::uint32_t>> choices(replica.size());
  for (std::uint32_t pe = 0; pe < whole.size(); ++pe)
    choices[replica.index(fold(whole.coord(pe), whole, replica))].push_back(pe);
  std::vector<std::size_t> dealt(replica.size());
  VertexPes pes;
  for (std::uint32_t vertex = 0; vertex < vertices; ++vertex) {
    const std::size_t home =
        replica.index({load.position(vertex, GridLoad::X), load.position(vertex, GridLoad::Y)});
    pes.push_back(choices[home][dealt[home]++ % choices[home].size()]);
  }
  return pes;
}

}  // namespace

VertexPes anneal_grid(const PlacementProblem& problem, const VertexPes& start) {
  const Mesh replica = problem.goal.replica.value_or(problem.units);
  std::vector<Coord> at;
  for (const std::uint32_t pe : start) at.push_back(fold(problem.units.coord(pe), problem.units, replica));
  GridLoad load(problem.graph, replica, problem.goal, at);
  const double cycles_at_start = load.cycles();
  Random random(problem.seed, 1);
  // Only the start's quadrants are kept. Finer clusters heap entries on a few PEs, and no single move undoes
  // that.
  for (std::uint32_t v = 0; v < at.size(); ++v) {
    load.move(v, GridLoad::X, beside(at[v].x, replica.width, 1, random));
    load.move(v, GridLoad::Y, beside(at[v].y, replica.height, 1, random));
  }
  search(problem, load, random);
  return load.cycles() < cycles_at_start ? unfold(load, problem.graph.vertices, replica, problem.units)
                                         : start;
}

}  // namespace wsesim
