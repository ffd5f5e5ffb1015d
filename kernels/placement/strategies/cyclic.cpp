// One vertex to each PE in turn: v mod P.
#include "kernels/placement/strategy.hpp"

namespace wsesim {

VertexPes place_cyclic(const PlacementProblem& problem) {
  VertexPes pes(problem.graph.vertices);
  for (std::size_t vertex = 0; vertex < pes.size(); ++vertex) {
    pes[vertex] = static_cast<std::uint32_t>(vertex % problem.units.size());
  }
  return pes;
}

}  // namespace wsesim
