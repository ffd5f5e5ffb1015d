// The tiles that cover a rectangle of PEs which no route leaves.
#pragma once

#include <memory>
#include <vector>

#include "sim/fast/threads/team.hpp"
#include "sim/fast/tile.hpp"

namespace wsesim::fast {

class TileGrid {
 public:
  static Mesh shape_for(Mesh pes) {
    return {divide_up(pes.width, kTileSide), divide_up(pes.height, kTileSide)};
  }

  TileGrid(const Program& program, const ResultBuilder& result, Region region, const Team& team, int threads);

  Mesh shape() const { return shape_; }
  Tile& operator[](std::size_t index) const { return *tiles_[index]; }
  Coord origin_of(std::size_t index) const {
    const Coord at = shape_.coord(index);
    return {region_.origin.x + at.x * kTileSide, region_.origin.y + at.y * kTileSide};
  }
  Tile& tile_of(Coord pe) const { return *tiles_[index_of_tile(pe)]; }
  int lane_of(Coord pe) const {
    return (pe.y - region_.origin.y) % kTileSide * kTileSide + (pe.x - region_.origin.x) % kTileSide;
  }
  std::size_t finished_pes() const;

  // Frees each tile as soon as it has been read, so that the result can take its place in memory.
  void close(ResultBuilder& result);
  PeOutcome& outcome(Coord pe) { return outcomes_[index_of_tile(pe)][lane_of(pe)]; }

 private:
  std::size_t index_of_tile(Coord pe) const {
    return shape_.index({(pe.x - region_.origin.x) / kTileSide, (pe.y - region_.origin.y) / kTileSide});
  }

  Region region_;
  Mesh shape_;
  const Team& team_;
  int threads_;
  std::vector<std::unique_ptr<Tile>> tiles_;
  std::vector<std::vector<PeOutcome>> outcomes_;  // By tile and lane.
};

}  // namespace wsesim::fast
