#include "kernels/placement/strategies/vertex_load.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/graph/csr.hpp"

namespace wsesim {

std::vector<double> vertex_loads(const PlacementProblem& problem) {
  const std::vector<std::uint64_t> out = out_degrees(problem.graph);
  const PlacementCost& cost = problem.cost;
  using enum PlacementCost::End;
  const double in_part = cost.is_at(Destination) ? 1 : cost.is_at(Source) ? 0 : 0.5;
  std::vector<double> loads(out.size());
  for (std::uint32_t vertex = 0; vertex < loads.size(); ++vertex) {
    const double entries = in_part * static_cast<double>(problem.graph.in_degree(vertex)) +
                           (1 - in_part) * static_cast<double>(out[vertex]);
    loads[vertex] = std::max(1e-6, entries * cost.entry_cycles + cost.vector_cycles);
  }
  return loads;
}

std::vector<double> vertex_shares(const PlacementProblem& problem) {
  if (problem.graph.vertices <= problem.units.size()) return std::vector<double>(problem.graph.vertices, 1.0);
  std::vector<double> loads = vertex_loads(problem);
  // A vertex with few edges still takes SRAM, so no PE should get more than about four times its part of
  // them.
  const double least = std::accumulate(loads.begin(), loads.end(), 0.0) / problem.graph.vertices / 4;
  for (double& load : loads) load = std::max(load, least);
  std::vector<double> descending = loads;
  std::ranges::sort(descending, std::greater{});

  // Each hub takes a PE, and the other PEs share what is left.
  double rest = std::accumulate(loads.begin(), loads.end(), 0.0);
  auto pes = static_cast<double>(problem.units.size());
  for (auto hub = descending.begin(); pes > 1 && *hub > rest / pes; ++hub, --pes) rest -= *hub;
  for (double& load : loads) load = std::min(1.0, load / (rest / pes));
  return loads;
}

Graph undirected(const Graph& graph) {
  Graph pattern = symmetrized(without_self_loops(graph));
  pattern.weights.clear();
  return pattern;
}

}  // namespace wsesim
