// The registry of strategies, and the keys under placement.
#include "kernels/placement/placement.hpp"

#include <algorithm>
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
    Strategy{"balanced", place_balanced, false, "Evens out the entries, heaviest vertex first."},
    Strategy{"rcm", place_rcm, false, "Reverse Cuthill-McKee order, in equal loads along a snake of PEs."},
    Strategy{"metis", place_metis, true,
             "Bisects the graph and the mesh together, so that neighbours stay near."},
    Strategy{"anneal", place_anneal, true, "Refines another strategy against the busiest PE and link."},
    Strategy{"file", place_from_file, false,
             "Your own: a CSV of vertex,x,y or vertex,pe, or a gpmetis partition."},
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

VertexPes place_with_plugin(const std::string& name, const PlacementProblem& problem) {
  VertexPes pes = problem.config.from_plugins.at(name)->place(problem);
  if (pes.size() != problem.graph.vertices)
    throw InputError("the placement '{}' placed {} of {} vertices", name, pes.size(), problem.graph.vertices);
  for (std::size_t vertex = 0; vertex < pes.size(); ++vertex) {
    if (pes[vertex] < problem.units.size()) continue;
    throw InputError("the placement '{}' put vertex {} on unit {}, but the units are 0 to {}", name, vertex,
                     pes[vertex], problem.units.size() - 1);
  }
  return pes;
}

}  // namespace

void PlacementConfig::declare(Parameters& p, const AddedPlacements& added) {
  std::vector<std::string> names = all_names();
  std::vector<std::string> seeded = names_where([](const Strategy& each) { return each.seeded; });
  for (const PlacementType& type : added) {
    if (!from_plugins.contains(type.name)) from_plugins[type.name] = type.make();
    names.push_back(type.name);
    if (from_plugins[type.name]->is_seeded()) seeded.push_back(type.name);
  }
  p.choice("strategy", strategy, names, "How vertices are given to PEs.");
  p.only_if(strategy == "anneal", "strategy is anneal", [&] {
    std::erase(names, "anneal");
    p.choice("start", start, names, "The strategy to refine.");
    p.real("effort", effort, {0.001, 1000}, "",
           "Scales the number of moves tried. 1 takes a few seconds at most.");
  });
  const auto keys_of = [&](const std::string& name, const Parameters::Body& keys) {
    p.only_if(strategy == name || (strategy == "anneal" && start == name), "strategy or start is " + name,
              keys);
  };
  keys_of("file", [&] {
    p.path("file", file, "The placement to read. Required.");
    p.require(!file.empty(), "file", "is required, to say which placement to read");
  });
  for (const PlacementType& type : added) keys_of(type.name, [&] { from_plugins[type.name]->declare(p); });
  p.only_if(std::ranges::count(seeded, strategy) > 0, "strategy is one of " + join(seeded), [&] {
    p.optional_integer("seed", seed, {0, std::numeric_limits<std::int64_t>::max()}, "",
                       "The strategy's own seed. Without it, run.seed is used.");
  });
  p.path("export", export_file, "Also write the placement here, as a CSV of vertex,x,y.");
}

VertexPes place_with(const std::string& strategy, const PlacementProblem& problem) {
  if (problem.config.from_plugins.contains(strategy)) return place_with_plugin(strategy, problem);
  return find_strategy(strategy).place(problem);
}

Placement place(const Graph& graph, Mesh units, const PlacementConfig& config, const PlacementGoal& goal,
                std::uint64_t run_seed) {
  const std::uint64_t seed = config.seed ? static_cast<std::uint64_t>(*config.seed) : run_seed;
  Placement placement{units, place_with(config.strategy, {graph, units, config, goal, seed})};
  if (!config.export_file.empty()) export_placement(config.export_file, graph, placement);
  return placement;
}

std::vector<StrategyDescription> describe_strategies() {
  std::vector<StrategyDescription> descriptions;
  for (const Strategy& strategy : kStrategies) descriptions.push_back({strategy.name, strategy.description});
  return descriptions;
}

}  // namespace wsesim
