// A placement is for the whole mesh, and is scaled down onto each replica.
//
// If the replica's side does not divide the mesh's, some lines of the mesh straddle two lines of the replica.
// Giving each of those wholly to one would leave the replica's lines with unequal parts, such as 5 lines of
// the mesh against 4. So their vertices are shared between the two, in proportion to the overlap.
#pragma once

#include "kernels/placement/placement.hpp"

namespace wsesim {

// Where one line of the mesh lies on the replica.
struct Overlap {
  Overlap(int position, int mesh_length, int replica_length)
      : first(position * replica_length / mesh_length),
        next_share(std::max(0, (position + 1) * replica_length - (first + 1) * mesh_length) /
                   static_cast<double>(replica_length)) {}

  bool straddles() const { return next_share > 0; }
  // Calls visit(line of the replica, share) for one line or two.
  void for_each(auto&& visit) const {
    visit(first, 1 - next_share);
    if (straddles()) visit(first + 1, next_share);
  }

  int first;
  double next_share;  // The part that lies in line first + 1.
};

// The placement on the replica. Each block gets nearly the entries that the overlaps say it should.
Placement scaled_onto(Mesh replica, const Graph& graph, const Placement& placement);

// The reverse: a placement on the whole mesh that scaled_onto() turns back into `scaled`. Vertices that share
// a PE in an `earlier` placement on the whole mesh stay together where they can.
VertexPes spread_over(Mesh mesh, const Placement& scaled, const VertexPes& earlier);

}  // namespace wsesim
