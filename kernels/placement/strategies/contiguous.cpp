#include "kernels/placement/strategies/strategies.hpp"

namespace wsesim {
namespace {

class Contiguous final : public PlacementStrategy {
 public:
  VertexPes place(const PlacementProblem& problem) override {
    VertexPes pes(problem.graph.vertices);
    for (std::size_t vertex = 0; vertex < pes.size(); ++vertex) {
      pes[vertex] = static_cast<std::uint32_t>(vertex * problem.units.size() / pes.size());
    }
    return pes;
  }
};

}  // namespace

PlacementType contiguous_strategy() {
  return {"contiguous", "Runs of consecutive vertices: floor(v * P / N).",
          [] { return std::make_shared<Contiguous>(); }};
}

}  // namespace wsesim
