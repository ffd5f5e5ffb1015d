// Cutting a graph in two, where the vertices are also drawn to one side by neighbours outside it.
#pragma once

#include "kernels/graph/graph.hpp"

namespace wsesim {

struct BisectionProblem {
  Graph graph;                  // Symmetric, without loops.
  std::vector<double> weights;  // Each in (0, 1].
  std::vector<double> pulls;    // What a vertex saves on side 1, in cut edges. Negative if it prefers side 0.
  double share = 0.5;           // Of the weight, for side 0.
  double slack = 0;             // The weight by which side 0 may miss that.
};

// The side of each vertex, 0 or 1.
std::vector<std::uint8_t> bisect(const BisectionProblem& problem, int seed);

}  // namespace wsesim
