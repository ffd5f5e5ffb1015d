// An even, shuffled deal: PEs' vertex counts differ by at most one.
#include "sim/core/random.hpp"

#include <numeric>

#include "kernels/placement/strategies/strategies.hpp"

namespace wsesim {
namespace {

class Shuffled final : public PlacementStrategy {
 public:
  bool is_seeded() const override { return true; }

  VertexPes place(const PlacementProblem& problem) override {
    // A stream of its own: a generator with the same seed must not shuffle its ids in the same way.
    constexpr std::uint64_t kStream = ~std::uint64_t{0};
    Random random(problem.seed, kStream);
    // The PEs are dealt to in a random order too, so that a last, short round is spread over the mesh.
    VertexPes deal(problem.units.size());
    std::iota(deal.begin(), deal.end(), 0U);
    random.shuffle(std::span(deal));

    VertexPes pes(problem.graph.vertices);
    for (std::size_t vertex = 0; vertex < pes.size(); ++vertex) pes[vertex] = deal[vertex % deal.size()];
    random.shuffle(std::span(pes));
    return pes;
  }
};

}  // namespace

PlacementType random_strategy() {
  return {"random", "An even, shuffled deal.", [] { return std::make_shared<Shuffled>(); }};
}

}  // namespace wsesim
