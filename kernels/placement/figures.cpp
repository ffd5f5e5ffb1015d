#include "kernels/placement/figures.hpp"

#include <algorithm>

#include "kernels/graph/csr.hpp"

namespace wsesim {
namespace {

double imbalance(std::uint64_t most, std::uint64_t total, Mesh units) {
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

}  // namespace

std::vector<std::int64_t> entries_by_unit(const Graph& graph, const Placement& placement,
                                          PlacementGoal::Mapping mapping) {
  const Mesh units = placement.units;
  std::vector<std::int64_t> entries(units.size());
  for (std::uint32_t row = 0; row < graph.vertices; ++row) {
    const Coord target = placement.at(row);
    for (const VertexId column : graph.sources_of(row)) {
      const Coord source = placement.at(index_of(column));
      switch (mapping) {
        case PlacementGoal::Mapping::Grid: ++entries[units.index({source.x, target.y})]; break;
        case PlacementGoal::Mapping::Shards: ++entries[units.index(source)]; break;
        case PlacementGoal::Mapping::Owner: ++entries[units.index(target)]; break;
      }
    }
  }
  return entries;
}

std::uint64_t cut_entries(const Graph& graph, const Placement& placement) {
  std::uint64_t cut = 0;
  for (std::uint32_t row = 0; row < graph.vertices; ++row) {
    for (const VertexId column : graph.sources_of(row))
      cut += placement.pe[index_of(column)] != placement.pe[row];
  }
  return cut;
}

PlacementFigures figures_of(const Graph& graph, const Placement& placement, PlacementGoal::Mapping mapping) {
  const Mesh units = placement.units;
  std::vector<std::uint64_t> vertices(units.size());
  for (const std::uint32_t unit : placement.pe) ++vertices[unit];
  PlacementFigures figures{.cut_entries = cut_entries(graph, placement)};
  figures.most_vertices = std::ranges::max(vertices);
  figures.vertex_imbalance = imbalance(figures.most_vertices, graph.vertices, units);
  figures.most_entries = std::ranges::max(entries_by_unit(graph, placement, mapping));
  figures.entry_imbalance = imbalance(figures.most_entries, graph.entries(), units);
  return figures;
}

std::uint64_t multicast_hops(const Graph& graph, const Placement& placement) {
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

}  // namespace wsesim
