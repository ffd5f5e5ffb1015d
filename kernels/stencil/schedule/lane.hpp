// The routes that carry halos in one direction, along every row or every column.
//
// Between neighbours, two colours alternate, and a third runs back across the mesh if the grid is periodic.
// Along a folded axis each hop passes one PE by, which takes up to four colours.
//
// A localized multicast (Jacquelin et al., arXiv 2204.03775) takes `radius + 1` turns on one colour. In each,
// every (radius + 1)th PE is a root and sends to the `radius` PEs after it. Its control wavelet then advances
// three switches: its own, that of the next root, and that of the last receiver.
#pragma once

#include <optional>

#include "kernels/stencil/schedule/halo.hpp"
#include "kernels/stencil/schedule/tiling.hpp"
#include "sim/program.hpp"

namespace wsesim::stencil {

constexpr int kMaxMulticastRadius = Control::kMaxCommands - 1;

struct Lane {
  Direction direction = East;  // That of the data, so the eastward lane serves negative x offsets.
  Tiling tiling;
  int radius = 0;  // In cells.
  bool multicast = false;
  bool echoes = false;      // A switch cannot change both ends at once, so a root's data comes back to it.
  bool may_filter = false;  // A counter filter can drop that echo.
  std::vector<Halo> distinct_halos;  // Then those of the chunks that it carries: one for each shape.
  std::vector<Color> colors;

  std::vector<int> hop_colors;  // Between neighbours: which of the colours each position sends on.

  int length() const { return tiling.pes(axis_of(direction)); }
  // How many PEs a wavelet has behind it at `at`.
  int position(Coord at) const {
    const int place = along(axis_of(direction), at);
    return sign_of(direction) > 0 ? place : length() - 1 - place;
  }
  // Sets hop_colors, and returns how many colours the lane needs.
  int plan_hops();
  std::optional<Color> outgoing(Coord at) const;
  std::optional<Color> incoming(Coord at) const;

  // For a multicast: how far behind the PE its root is. It may lie beyond the edge.
  int distance_to_root(Coord at, int turn) const;
  bool has_echo(Coord at) const { return echoes && position(at) > 0 && position(at) < length() - 1; }
  // What a root sends after its data.
  std::vector<Control> controls(Coord at) const;

  // With `echo_wavelets`, a filter drops that many wavelets in the PE's own turn.
  std::vector<std::pair<Color, Routing>> routes(Coord at, int echo_wavelets) const;
};

}  // namespace wsesim::stencil
