// The registry of strategies, and the keys under placement.
#include "kernels/placement/placement.hpp"

#include <array>
#include <limits>

#include "kernels/placement/strategy.hpp"
#include "sim/core/error.hpp"
#include "sim/core/parameters.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

struct Strategy {
  const char* name;
  VertexPes (*place)(const PlacementProblem&);
  bool seeded;
  const char* description;
};

constexpr std::array kStrategies{
    Strategy{"contiguous", place_contiguous, false, "Runs of consecutive vertices: floor(v * P / N)."},
    Strategy{"cyclic", place_cyclic, false, "One vertex to each PE in turn: v mod P."},
    Strategy{"random", place_random, true, "An even, shuffled deal."},
};

std::vector<std::string> names_where(bool (*holds)(const Strategy&)) {
  std::vector<std::string> names;
  for (const Strategy& strategy : kStrategies) {
    if (holds(strategy)) names.emplace_back(strategy.name);
  }
  return names;
}

std::vector<std::string> all_names() {
  return names_where([](const Strategy&) { return true; });
}

const Strategy& find_strategy(const std::string& name) {
  for (const Strategy& strategy : kStrategies) {
    if (strategy.name == name) return strategy;
  }
  throw InputError("'{}' is not a placement strategy. {}", name, suggest(name, all_names()));
}

}  // namespace

void PlacementConfig::declare(Parameters& p) {
  p.choice("strategy", strategy, all_names(), "How vertices are given to PEs.");
  const std::string seeded = join(names_where([](const Strategy& each) { return each.seeded; }));
  p.only_if(find_strategy(strategy).seeded, "strategy is one of " + seeded, [&] {
    p.optional_integer("seed", seed, {0, std::numeric_limits<std::int64_t>::max()}, "",
                       "The strategy's own seed. Without it, run.seed is used.");
  });
}

Placement place(const Graph& graph, Mesh units, const PlacementConfig& config, const PlacementGoal& goal,
                std::uint64_t run_seed) {
  const std::uint64_t seed = config.seed ? static_cast<std::uint64_t>(*config.seed) : run_seed;
  return {units, find_strategy(config.strategy).place({graph, units, config, goal, seed})};
}

std::vector<StrategyDescription> describe_strategies() {
  std::vector<StrategyDescription> descriptions;
  for (const Strategy& strategy : kStrategies) descriptions.push_back({strategy.name, strategy.description});
  return descriptions;
}

}  // namespace wsesim
