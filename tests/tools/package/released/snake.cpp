// Deals the vertices to the PEs like cards, those with the most entries first.
#include <algorithm>
#include <numeric>

#include "kernels/plugin/plugin.hpp"

using namespace wsesim;

class Snake : public PlacementStrategy {
 public:
  void declare(Parameters& p) override { p.flag("turn", turn_, "Deal every other round backwards."); }

  VertexPes place(const PlacementProblem& problem) override {
    std::vector<std::uint32_t> order(problem.graph.vertices);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, std::greater{}, [&](auto v) { return problem.graph.in_degree(v); });
    const std::size_t units = problem.units.size();
    VertexPes pes(order.size());
    for (std::size_t rank = 0; rank < order.size(); ++rank) {
      const bool backwards = turn_ && rank / units % 2 == 1;
      pes[order[rank]] = backwards ? units - 1 - rank % units : rank % units;
    }
    return pes;
  }

 private:
  bool turn_ = true;
};

WSESIM_PLUGIN(plugin) { plugin.add_placement<Snake>("snake", "Deals vertices back and forth by degree."); }
