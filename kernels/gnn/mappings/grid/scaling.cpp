#include "kernels/gnn/mappings/grid/scaling.hpp"

#include "kernels/graph/csr.hpp"

namespace wsesim {
namespace {

using CoordAxis = int Coord::*;

// Chooses a line `along` one axis for each vertex that straddles two. Its entries are those to its
// `neighbors`, and go with it. The vertex with the most goes first, each to the line whose blocks have so far
// got the least of what is due to them.
void share_straddlers(const Graph& neighbors, const Placement& placement, Mesh replica, CoordAxis along,
                      std::vector<Coord>& at) {
  const CoordAxis across = along == &Coord::x ? &Coord::y : &Coord::x;
  const Coord mesh_size{placement.units.width, placement.units.height};
  const Coord replica_size{replica.width, replica.height};
  const auto overlap_of = [&](std::uint32_t vertex) {
    return Overlap(placement.at(vertex).*along, mesh_size.*along, replica_size.*along);
  };
  std::vector<std::uint32_t> straddlers;
  for (std::uint32_t vertex = 0; vertex < neighbors.vertices; ++vertex) {
    if (overlap_of(vertex).straddles()) straddlers.push_back(vertex);
  }
  std::ranges::stable_sort(straddlers, std::greater{},
                           [&](std::uint32_t vertex) { return neighbors.in_degree(vertex); });

  // A vertex takes SRAM and travels, so the PEs' own vertices are kept even too, with this weight.
  const double resident_weight = 1 + static_cast<double>(neighbors.entries()) / neighbors.vertices;
  std::vector<double> entries_over(replica.size());
  std::vector<double> residents_over(replica.size());
  for (const std::uint32_t vertex : straddlers) {
    const Overlap overlap = overlap_of(vertex);
    // Adds `change` to what the vertex would bring to `line`, and gives the surplus that is then there.
    const auto add = [&](int line, double change) {
      const auto block_of = [&](std::uint32_t other) {
        return line * (replica_size.*across) + at[other].*across;
      };
      double surplus = resident_weight * (residents_over[block_of(vertex)] += change);
      for (const VertexId other : neighbors.sources_of(vertex))
        entries_over[block_of(index_of(other))] += change;
      for (const VertexId other : neighbors.sources_of(vertex))
        surplus += entries_over[block_of(index_of(other))];
      return surplus;
    };
    const bool takes_next =
        add(overlap.first + 1, -overlap.next_share) < add(overlap.first, overlap.next_share - 1);
    at[vertex].*along = overlap.first + (takes_next ? 1 : 0);
    add(at[vertex].*along, 1);
  }
}

}  // namespace

Placement scaled_onto(Mesh replica, const Graph& graph, const Placement& placement) {
  const Mesh mesh = placement.units;
  std::vector<Coord> at;
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
    const auto [x, y] = placement.at(vertex);
    at.push_back(
        {Overlap(x, mesh.width, replica.width).first, Overlap(y, mesh.height, replica.height).first});
  }
  if (mesh.width % replica.width != 0) share_straddlers(transposed(graph), placement, replica, &Coord::x, at);
  if (mesh.height % replica.height != 0) share_straddlers(graph, placement, replica, &Coord::y, at);
  Placement scaled{replica};
  for (const Coord pe : at) scaled.pe.push_back(static_cast<std::uint32_t>(replica.index(pe)));
  return scaled;
}

// A replica is the whole mesh or at most half of it each way, so each of its PEs covers some PE wholly.
VertexPes spread_over(Mesh mesh, const Placement& scaled, const VertexPes& earlier) {
  std::vector<std::vector<std::uint32_t>> covered(scaled.units.size());
  for (std::uint32_t pe = 0; pe < mesh.size(); ++pe) {
    const Overlap x(mesh.coord(pe).x, mesh.width, scaled.units.width);
    const Overlap y(mesh.coord(pe).y, mesh.height, scaled.units.height);
    if (!x.straddles() && !y.straddles()) covered[scaled.units.index({x.first, y.first})].push_back(pe);
  }
  std::vector<std::vector<std::uint32_t>> members(covered.size());
  for (std::uint32_t vertex = 0; vertex < scaled.pe.size(); ++vertex)
    members[scaled.pe[vertex]].push_back(vertex);
  VertexPes pes(scaled.pe.size());
  for (std::size_t home = 0; home < members.size(); ++home) {
    std::ranges::stable_sort(members[home], {}, [&](std::uint32_t vertex) { return earlier[vertex]; });
    for (std::size_t rank = 0; rank < members[home].size(); ++rank)
      pes[members[home][rank]] = covered[home][rank * covered[home].size() / members[home].size()];
  }
  return pes;
}

}  // namespace wsesim
