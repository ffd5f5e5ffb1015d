// The tiles that cover a mesh.
#pragma once

#include <memory>
#include <vector>

#include "sim/diagnosis.hpp"
#include "sim/fast/tile.hpp"

namespace wsesim::fast {

class TileGrid final : public Standstill {
 public:
  static Mesh shape_for(Mesh mesh) {
    return {divide_up(mesh.width, kTileSide), divide_up(mesh.height, kTileSide)};
  }

  TileGrid(const Program& program, const ResultBuilder& result, int threads);
  ~TileGrid() override;

  Mesh shape() const { return shape_; }
  Tile& operator[](std::size_t index) const { return *tiles_[index]; }
  std::size_t finished_pes() const;
  void hand_over(ResultBuilder& result) &&;

  const Core& core(Coord at) const override { return tile_of(at).datapaths.core(lane_of(at)); }
  Route route(Coord at, Color color) const override;
  int in_router(Coord at, Color color, Direction input) const override;
  int in_input_queue(Coord at, Color color) const override;
  int in_output_queue(Coord at, Color color) const override;
  bool may_hold_wavelets(Coord at) const override;

 private:
  std::size_t tile_index(Coord at) const { return shape_.index({at.x / kTileSide, at.y / kTileSide}); }
  Tile& tile_of(Coord at) const { return *tiles_[tile_index(at)]; }
  static int lane_of(Coord at) { return at.y % kTileSide * kTileSide + at.x % kTileSide; }

  Mesh mesh_;
  Mesh shape_;
  int threads_;
  std::vector<std::unique_ptr<Tile>> tiles_;
};

}  // namespace wsesim::fast
