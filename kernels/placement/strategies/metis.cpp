// Halves the mesh across its longer side, cuts the graph in proportion, and repeats within each half, a level
// at a time. An edge that an earlier cut broke pulls its end towards the half nearer to the other end, so
// that neighbours stay near on the mesh even when they are not in one part.
#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <numeric>
#include <optional>

#include "kernels/placement/strategies/bisection.hpp"
#include "kernels/placement/strategies/strategies.hpp"
#include "kernels/placement/strategies/vertex_load.hpp"

namespace wsesim {
namespace {

// How far one cut may be from even, as a part of the weight that is cut.
constexpr double kSlack = 0.004;
// A PE is overloaded above this multiple of the mean load, unless one vertex alone is as heavy.
constexpr double kOverload = 1.15;
constexpr int kMostReliefHops = 8;

struct Region {
  Coord corner;
  Mesh size;
  std::vector<std::uint32_t> vertices;  // Ascending.

  // In half PEs, so that it is whole.
  Coord center() const { return {2 * corner.x + size.width, 2 * corner.y + size.height}; }
};

int distance(Coord a, Coord b) { return std::abs(a.x - b.x) + std::abs(a.y - b.y); }

std::array<Region, 2> halves_of(const Region& region) {
  std::array halves{Region{region.corner, region.size}, Region{region.corner, region.size}};
  if (region.size.width >= region.size.height) {
    halves[0].size.width = divide_up(region.size.width, 2);
    halves[1].size.width -= halves[0].size.width;
    halves[1].corner.x += halves[0].size.width;
  } else {
    halves[0].size.height = divide_up(region.size.height, 2);
    halves[1].size.height -= halves[0].size.height;
    halves[1].corner.y += halves[0].size.height;
  }
  return halves;
}

class MeshBisector {
 public:
  explicit MeshBisector(const PlacementProblem& problem)
      : units_(problem.units),
        graph_(undirected(problem.graph)),
        shares_(vertex_shares(problem)),
        random_(problem.seed),
        center_of_(graph_.vertices),
        local_(graph_.vertices) {}

  VertexPes run() {
    VertexPes pes(graph_.vertices);
    std::iota(pes.begin(), pes.end(), 0U);
    enqueue({{0, 0}, units_, pes});
    for (; !regions_.empty(); regions_.pop_front()) {
      const Region& region = regions_.front();
      if (region.size.size() > 1) {
        split(region);
        continue;
      }
      for (const std::uint32_t vertex : region.vertices) {
        pes[vertex] = static_cast<std::uint32_t>(units_.index(region.corner));
      }
    }
    return pes;
  }

 private:
  void enqueue(Region region) {
    for (std::uint32_t k = 0; k < region.vertices.size(); ++k) {
      center_of_[region.vertices[k]] = region.center();
      local_[region.vertices[k]] = k;
    }
    if (!region.vertices.empty()) regions_.push_back(std::move(region));
  }

  void split(const Region& region) {
    std::array<Region, 2> halves = halves_of(region);
    const auto sides = bisect(problem_of(region, halves), static_cast<int>(random_.below(1U << 30)));
    for (std::size_t k = 0; k < sides.size(); ++k) halves[sides[k]].vertices.push_back(region.vertices[k]);
    for (Region& half : halves) enqueue(std::move(half));
  }

  BisectionProblem problem_of(const Region& region, const std::array<Region, 2>& halves) const {
    BisectionProblem problem;
    problem.graph.vertices = static_cast<std::uint32_t>(region.vertices.size());
    problem.share = static_cast<double>(halves[0].size.size()) / static_cast<double>(region.size.size());
    const double cut_length = distance(halves[0].center(), halves[1].center());
    for (const std::uint32_t vertex : region.vertices) {
      double pull = 0;
      for (const VertexId neighbor : graph_.sources_of(vertex)) {
        const Coord there = center_of_[index_of(neighbor)];
        if (there == region.center()) {
          problem.graph.sources.push_back(VertexId{local_[index_of(neighbor)]});
        } else {
          pull += distance(there, halves[0].center()) - distance(there, halves[1].center());
        }
      }
      problem.graph.row_start.push_back(problem.graph.entries());
      problem.pulls.push_back(pull / cut_length);
      problem.weights.push_back(shares_[vertex]);
      problem.slack += kSlack * shares_[vertex];
    }
    return problem;
  }

  Mesh units_;
  Graph graph_;
  std::vector<double> shares_;
  Random random_;
  std::vector<Coord> center_of_;      // Of the region that holds each vertex,
  std::vector<std::uint32_t> local_;  // and its number there.
  std::deque<Region> regions_;
};

std::optional<std::uint32_t> nearest_pe_where(Mesh units, Coord center, const auto& holds) {
  for (int hops = 1; hops <= kMostReliefHops; ++hops) {
    for (int east = -hops; east <= hops; ++east) {
      for (const int south : {hops - std::abs(east), std::abs(east) - hops}) {
        const Coord at{center.x + east, center.y + south};
        if (units.contains(at) && holds(units.index(at))) return static_cast<std::uint32_t>(units.index(at));
      }
    }
  }
  return std::nullopt;
}

// With a few heavy vertices a PE, the last cuts cannot be even. An overloaded PE hands some to the nearest
// with room.
void relieve(const PlacementProblem& problem, VertexPes& pes) {
  const std::vector<double> loads = vertex_loads(problem);
  std::vector<double> pe_loads(problem.units.size());
  double total = 0;
  double heaviest = 0;
  for (std::size_t vertex = 0; vertex < pes.size(); ++vertex) {
    pe_loads[pes[vertex]] += loads[vertex];
    total += loads[vertex];
    heaviest = std::max(heaviest, loads[vertex]);
  }
  const double limit = std::max(heaviest, kOverload * total / static_cast<double>(pe_loads.size()));
  for (std::size_t vertex = 0; vertex < pes.size(); ++vertex) {
    if (pe_loads[pes[vertex]] <= limit) continue;
    const auto has_room = [&](std::size_t pe) { return pe_loads[pe] + loads[vertex] <= limit; };
    if (const auto pe = nearest_pe_where(problem.units, problem.units.coord(pes[vertex]), has_room)) {
      pe_loads[pes[vertex]] -= loads[vertex];
      pe_loads[*pe] += loads[vertex];
      pes[vertex] = *pe;
    }
  }
}

class Metis final : public PlacementStrategy {
 public:
  bool is_seeded() const override { return true; }
  bool keeps_neighbors_near() const override { return true; }

  VertexPes place(const PlacementProblem& problem) override {
    VertexPes pes = MeshBisector(problem).run();
    relieve(problem, pes);
    return pes;
  }
};

}  // namespace

PlacementType metis_strategy() {
  return {"metis", "Bisects the graph and the mesh together, so that neighbours stay near.",
          [] { return std::make_shared<Metis>(); }};
}

}  // namespace wsesim
