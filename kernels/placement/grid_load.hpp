// An estimate of the cycles that one replica of the grid mapping takes, kept current as vertices move. It
// only guides the search: reported cycles always come from simulation.
//
// The phases follow one another, and each lasts as long as its fullest segment or block. A maximum gives a
// search no slope to follow, so each is taken as the mean plus a few deviations.
#pragma once

#include <array>

#include "kernels/placement/strategy.hpp"

namespace wsesim {

class GridLoad {
 public:
  enum Axis { X, Y };
  // The tiers that it assumes for every line. The mapping then picks the best for the placement that it gets.
  static constexpr std::array kDepths{0, 1, 3};

  // `at` is each vertex's PE on the replica.
  GridLoad(const Graph& graph, Mesh replica, const PlacementGoal& goal, const std::vector<Coord>& at);

  void move(std::uint32_t vertex, Axis axis, int position);
  double cycles() const;
  // What the lines would take if a vertex went only as far as its average neighbour, not its farthest. Unlike
  // cycles(), it falls with each neighbour that comes nearer.
  double scatter_cycles() const { return scatter_ * goal_.vector_cycles; }

  int position(std::uint32_t vertex, int axis) const { return vertices_[vertex].position[axis]; }
  int length(int axis) const { return static_cast<int>(segments_[axis].size()); }

  // Along x, the vertex's sources; along y, the vertices that aggregate from it.
  std::span<const VertexId> neighbors(std::uint32_t vertex, int axis) const {
    return (axis == X ? graph_ : targets_).sources_of(vertex);
  }

 private:
  static constexpr int kTiers = kDepths.size();

  struct Spread {
    std::vector<int> counts;
    std::int64_t sum = 0;
    std::int64_t squares = 0;

    void add(int index, int change);
    double near_largest(double deviations) const;
  };
  struct Vertex {
    std::array<std::int16_t, 2> position{};
    // Along each axis, its neighbours by the last tier in which they share its segment.
    std::array<std::array<int, kTiers>, 2> sharing{};
    std::array<float, 2> neighbor_weight{};

    int tier(int axis) const;  // kTiers if it has no neighbours.
  };

  int shared_tier(int axis, int a, int b) const;
  void count_neighbors(std::uint32_t vertex, int axis);
  void count_in_line(const Vertex& vertex, int axis, int tier, int change);
  void count_vertex(const Vertex& vertex, int change);

  const Graph& graph_;
  Graph targets_;
  PlacementGoal goal_;
  std::vector<Vertex> vertices_;
  std::array<std::vector<std::array<int, kTiers>>, 2> segments_;  // By axis, position and tier.
  double scatter_ = 0;
  Spread blocks_;
  Spread residents_;
  std::array<std::array<Spread, kTiers>, 2>
      lines_;  // By axis and tier: the vertices that each segment carries.
};

}  // namespace wsesim
