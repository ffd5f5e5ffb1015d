#include "sim/fast/tile_grid.hpp"

namespace wsesim::fast {

TileGrid::TileGrid(const Program& program, const ResultBuilder& result, int threads)
    : mesh_(program.mesh()), shape_(shape_for(mesh_)), threads_(threads), tiles_(shape_.size()) {
  // Each thread makes the tiles that it will step, so that their memory is near it.
#pragma omp parallel for num_threads(threads) schedule(static)
  for (std::size_t index = 0; index < tiles_.size(); ++index) {
    const Coord at = shape_.coord(index);
    tiles_[index] =
        std::make_unique<Tile>(program, result, TileArea{{at.x * kTileSide, at.y * kTileSide}, mesh_});
  }
  for (std::size_t index = 0; index < tiles_.size(); ++index) {
    std::array<Routers*, kLinks> neighbors{};
    for (const Direction side : kLinkDirections) {
      const Coord next = neighbor(shape_.coord(index), side);
      if (shape_.contains(next)) neighbors[index_of(side)] = &tiles_[shape_.index(next)]->routers;
    }
    tiles_[index]->routers.connect(neighbors);
  }
}

TileGrid::~TileGrid() {
  for (const std::unique_ptr<Tile>& tile : tiles_) {
    if (tile) tile->datapaths.abandon_messages();
  }
}

std::size_t TileGrid::finished_pes() const {
  std::size_t finished = 0;
  for (const std::unique_ptr<Tile>& tile : tiles_) finished += tile->datapaths.finished_pes();
  return finished;
}

// Each tile is freed as soon as it has been read, so that the result takes its place in memory.
void TileGrid::hand_over(ResultBuilder& result) && {
  std::vector<std::vector<PeOutcome>> outcomes(tiles_.size());
#pragma omp parallel for num_threads(threads_) schedule(static)
  for (std::size_t index = 0; index < tiles_.size(); ++index) {
    Datapaths& datapaths = tiles_[index]->datapaths;
    outcomes[index].reserve(kLanes);
    for (int lane = 0; lane < kLanes; ++lane)
      outcomes[index].emplace_back(datapaths.core(lane), datapaths.counters(lane));
#pragma omp critical
    result.add(datapaths.group());
    tiles_[index].reset();
  }
  for (int y = 0; y < mesh_.height; ++y) {
    for (Coord at{0, y}; at.x < mesh_.width; ++at.x)
      result.add(std::move(outcomes[tile_index(at)][lane_of(at)]));
  }
}

Route TileGrid::route(Coord at, Color color) const {
  const RouterLane& router = tile_of(at).routers.channel(color)->lanes[lane_of(at)];
  return router.routing->positions[router.position];
}

int TileGrid::in_router(Coord at, Color color, Direction input) const {
  Channel* channel = tile_of(at).routers.channel(color);
  const Inlet* inlet = channel != nullptr ? channel->inlet(input) : nullptr;
  return inlet != nullptr ? inlet->buffer.held(lane_of(at)) : 0;
}

int TileGrid::in_input_queue(Coord at, Color color) const {
  const Channel* channel = tile_of(at).routers.channel(color);
  return channel != nullptr ? channel->input_queue.held(lane_of(at)) : 0;
}

int TileGrid::in_output_queue(Coord at, Color color) const {
  const Channel* channel = tile_of(at).routers.channel(color);
  return channel != nullptr ? channel->output_queue.held(lane_of(at)) : 0;
}

bool TileGrid::may_hold_wavelets(Coord at) const {
  for (const Channel& channel : tile_of(at).routers.channels()) {
    const RouterLane& router = channel.lanes[lane_of(at)];
    if (channel.planned.has(lane_of(at)) || !router.arriving.empty() || !router.inbox.empty() ||
        router.receiving_thread >= 0)
      return true;
  }
  return false;
}

}  // namespace wsesim::fast
