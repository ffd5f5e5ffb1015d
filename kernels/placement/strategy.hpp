// The strategies. A new one is a file with one function, declared here and listed in placement.cpp.
#pragma once

#include "kernels/placement/placement.hpp"

namespace wsesim {

struct PlacementProblem {
  const Graph& graph;
  Mesh units;
  const PlacementConfig& config;
  PlacementGoal goal;
  std::uint64_t seed;
};

using VertexPes = std::vector<std::uint32_t>;

// A strategy from a plug-in. One object serves one run.
class PlacementStrategy {
 public:
  virtual ~PlacementStrategy() = default;

  // Its keys under `placement`.
  virtual void declare(Parameters& /*p*/) {}
  // Whether it draws on PlacementProblem::seed, and so takes the key `seed`.
  virtual bool is_seeded() const { return false; }
  // For each vertex, the number of one of problem.units.
  virtual VertexPes place(const PlacementProblem& problem) = 0;
};

VertexPes place_contiguous(const PlacementProblem& problem);
VertexPes place_cyclic(const PlacementProblem& problem);
VertexPes place_random(const PlacementProblem& problem);
VertexPes place_balanced(const PlacementProblem& problem);
VertexPes place_rcm(const PlacementProblem& problem);
VertexPes place_metis(const PlacementProblem& problem);
VertexPes place_anneal(const PlacementProblem& problem);
VertexPes place_from_file(const PlacementProblem& problem);

// What place_anneal() does under the grid mapping.
VertexPes anneal_grid(const PlacementProblem& problem, const VertexPes& start);

VertexPes place_with(const std::string& strategy, const PlacementProblem& problem);

}  // namespace wsesim
