// An even, shuffled deal: PEs' vertex counts differ by at most one.
#include "sim/core/random.hpp"

#include <numeric>

#include "kernels/placement/strategy.hpp"

namespace wsesim {

VertexPes place_random(const PlacementProblem& problem) {
  // A stream of its own: a generator with the same seed must not shuffle its ids in the same way.
  constexpr std::uint64_t kStream = ~std::uint64_t{0};
  Random random(problem.seed, kStream);
  // The PEs are dealt to in a random order too, so that a last, short round is spread over the mesh.
  VertexPes deal(problem.units.size());
  std::iota(deal.begin(), deal.end(), 0U);
  random.shuffle(std::span(deal));

  VertexPes pes = place_cyclic(problem);
  for (std::uint32_t& pe : pes) pe = deal[pe];
  random.shuffle(std::span(pes));
  return pes;
}

}  // namespace wsesim
