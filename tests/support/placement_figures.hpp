// How good a placement is, by counting and with no simulation.
#pragma once

#include <algorithm>

#include "kernels/graph/csr.hpp"
#include "kernels/placement/graph_report.hpp"

namespace wsesim::testing {

// An imbalance is the most on one unit over the mean of all units, so 1 is even.
struct PlacementFigures {
  std::uint64_t cut_entries = 0;  // Those whose two vertices are on different units.
  std::uint64_t most_vertices = 0;
  double vertex_imbalance = 1;
  std::uint64_t most_entries = 0;
  double entry_imbalance = 1;
};

inline double imbalance(std::uint64_t most, std::uint64_t total, Mesh units) {
  return total == 0 ? 1 : static_cast<double>(most * units.size()) / static_cast<double>(total);
}

// The stretch of one line that a tree covers, on both sides of where it enters.
struct Stretch {
  int before = 0;
  int after = 0;

  // Gives the links that this adds.
  int reach(int offset) {
    const int length = before + after;
    before = std::max(before, -offset);
    after = std::max(after, offset);
    return before + after - length;
  }
};

inline PlacementFigures figures_of(const Graph& graph, const Placement& placement,
                                   const PlacementCost& cost) {
  const Mesh units = placement.units;
  std::vector<std::uint64_t> vertices(units.size());
  for (const std::uint32_t unit : placement.pe) ++vertices[unit];
  PlacementFigures figures{.cut_entries = cut_entries(graph, placement)};
  figures.most_vertices = std::ranges::max(vertices);
  figures.vertex_imbalance = imbalance(figures.most_vertices, graph.vertices, units);
  figures.most_entries = std::ranges::max(entries_by_unit(graph, placement, cost));
  figures.entry_imbalance = imbalance(figures.most_entries, graph.entries(), units);
  return figures;
}

// The links crossed if every vertex is multicast from its PE, along x and then y, to the PEs that aggregate
// from it.
inline std::uint64_t multicast_hops(const Graph& graph, const Placement& placement) {
  const Graph targets = transposed(graph);
  std::vector<Stretch> columns(placement.units.width);
  std::uint64_t hops = 0;
  for (std::uint32_t source = 0; source < graph.vertices; ++source) {
    const Coord root = placement.at(source);
    Stretch row;
    for (const VertexId target : targets.sources_of(source)) {
      const Coord to = placement.at(index_of(target));
      hops += row.reach(to.x - root.x) + columns[to.x].reach(to.y - root.y);
    }
    for (const VertexId target : targets.sources_of(source)) columns[placement.at(index_of(target)).x] = {};
  }
  return hops;
}

}  // namespace wsesim::testing
