#include "kernels/placement/strategies/strategies.hpp"

namespace wsesim {
namespace {

class Cyclic final : public PlacementStrategy {
 public:
  VertexPes place(const PlacementProblem& problem) override {
    VertexPes pes(problem.graph.vertices);
    for (std::size_t vertex = 0; vertex < pes.size(); ++vertex) {
      pes[vertex] = static_cast<std::uint32_t>(vertex % problem.units.size());
    }
    return pes;
  }
};

}  // namespace

PlacementType cyclic_strategy() {
  return {"cyclic", "One vertex to each PE in turn: v mod P.", [] { return std::make_shared<Cyclic>(); }};
}

}  // namespace wsesim
