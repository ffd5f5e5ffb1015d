#include "sim/fast/threads/tile_grid.hpp"

#include <mutex>

namespace wsesim::fast {

TileGrid::TileGrid(const Program& program, const ResultBuilder& result, Region region, const Team& team,
                   int threads)
    : region_(region), shape_(shape_for(region.size)), team_(team), threads_(threads), tiles_(shape_.size()) {
  // Each thread makes the tiles that it will step, so that their memory is near it.
  team.share(threads, tiles_.size(), [&](std::size_t index) {
    const Coord origin = origin_of(index);
    const Mesh rest{region.origin.x + region.size.width - origin.x,
                    region.origin.y + region.size.height - origin.y};
    tiles_[index] = std::make_unique<Tile>(program, result, TileRegion{{origin, rest}});
  });
  for (std::size_t index = 0; index < tiles_.size(); ++index) {
    std::array<Routers*, kLinks> neighbors{};
    for (const Direction side : kLinkDirections) {
      const Coord next = neighbor(shape_.coord(index), side);
      if (shape_.contains(next)) neighbors[index_of(side)] = &tiles_[shape_.index(next)]->routers;
    }
    tiles_[index]->routers.connect(neighbors);
  }
}

std::size_t TileGrid::finished_pes() const {
  std::size_t finished = 0;
  for (const std::unique_ptr<Tile>& tile : tiles_) finished += tile->datapaths.finished_pes();
  return finished;
}

void TileGrid::close(ResultBuilder& result) {
  outcomes_.resize(tiles_.size());
  std::mutex mutex;
  team_.share(threads_, tiles_.size(), [&](std::size_t index) {
    Datapaths& datapaths = tiles_[index]->datapaths;
    outcomes_[index].reserve(kLanes);
    for (int lane = 0; lane < kLanes; ++lane)
      outcomes_[index].emplace_back(datapaths.core(lane), datapaths.counters(lane));
    {
      const std::scoped_lock lock(mutex);
      result.add(datapaths.group());
    }
    tiles_[index].reset();
  });
}

}  // namespace wsesim::fast
