// Runs of consecutive vertices: floor(v * P / N).
#include "kernels/placement/strategy.hpp"

namespace wsesim {

VertexPes place_contiguous(const PlacementProblem& problem) {
  VertexPes pes(problem.graph.vertices);
  for (std::size_t vertex = 0; vertex < pes.size(); ++vertex) {
    pes[vertex] = static_cast<std::uint32_t>(vertex * problem.units.size() / pes.size());
  }
  return pes;
}

}  // namespace wsesim
