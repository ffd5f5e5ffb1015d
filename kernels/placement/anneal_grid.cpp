// Annealing for the grid mapping, on one replica. A vertex moves along one axis at a time, which disturbs only half
// of its entries, and mostly to near a neighbour, which may shorten the segments that the two travel in.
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
const double kFirstThreshold = getenv("T0") ? atof(getenv("T0")) : 0.5;

int choose_position(const GridLoad& load, std::uint32_t vertex, GridLoad::Axis axis, Random& random) {
  const std::span<const VertexId> neighbors = load.neighbors(vertex, static_cast<int>(random.below(2)));
  const bool follows = !neighbors.empty() && random.below(3) > 0;
  const int near = load.position(follows ? index_of(neighbors[random.below(neighbors.size())]) : vertex, axis);
  const int length = load.length(axis);
  const int depth = random.below(2) == 0 ? GridLoad::kDepths.back() : GridLoad::kDepths[random.below(GridLoad::kDepths.size())];
  const int segment = segment_of(near, length, depth);
  const int first = segment_start(segment, length, depth);
  return first + static_cast<int>(random.below(segment_start(segment + 1, length, depth) - first));
}

void search(const PlacementProblem& problem, Mesh replica, GridLoad& load) {
  Random random(problem.seed, 1);
  const double first_threshold = kFirstThreshold * problem.goal.vector_cycles * 2 / (replica.width + replica.height);
  double cycles = load.cycles();
  double steps = 0;
  for (double tries = 0;; ++tries) {
    const double left = 1 - std::max(steps / kMostSteps, tries / (kMostTriesPerVertex * problem.graph.vertices)) / problem.config.effort;
    if (left <= 0) return;
    const auto vertex = static_cast<std::uint32_t>(random.below(problem.graph.vertices));
    const GridLoad::Axis axis = random.below(2) == 0 ? GridLoad::X : GridLoad::Y;
    const int from = load.position(vertex, axis);
    steps += kStepsPerTry + static_cast<double>(load.neighbors(vertex, 0).size() + load.neighbors(vertex, 1).size());
    load.move(vertex, axis, choose_position(load, vertex, axis, random));
    if (const double moved = load.cycles(); moved - cycles <= first_threshold * left * left * random.unit()) {
      cycles = moved;
    } else {
      load.move(vertex, axis, from);
    }
  }
}

// Deals the vertices of each PE of the replica to the PEs of the whole mesh that fold onto it.
VertexPes unfold(const GridLoad& load, std::uint32_t vertices, Mesh replica, Mesh whole) {
  std::vector<std::vector<std::uint32_t>> choices(replica.size());
  for (std::uint32_t pe = 0; pe < whole.size(); ++pe) choices[replica.index(fold(whole.coord(pe), whole, replica))].push_back(pe);
  std::vector<std::size_t> dealt(replica.size());
  VertexPes pes;
  for (std::uint32_t vertex = 0; vertex < vertices; ++vertex) {
    const std::size_t home = replica.index({load.position(vertex, GridLoad::X), load.position(vertex, GridLoad::Y)});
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
  search(problem, replica, load);
  if (getenv("DBG")) fprintf(stderr, "anneal %dx%d %.0f -> %.0f\n", replica.width, replica.height, cycles_at_start, load.cycles());
  return load.cycles() < cycles_at_start ? unfold(load, problem.graph.vertices, replica, problem.units) : start;
}

}  // namespace wsesim
