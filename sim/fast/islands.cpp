#include "sim/fast/islands.hpp"

namespace wsesim::fast {
namespace {

// Along the axis of `forward`, which is east or south.
std::vector<bool> crossings(const Fabric& fabric, Direction forward, bool may_cut) {
  const Mesh mesh = fabric.mesh();
  std::vector<bool> crossed(forward == East ? mesh.width : mesh.height, !may_cut);
  for (const Color color : fabric.colors()) {
    for (int y = 0; y < mesh.height; ++y) {
      for (Coord at{0, y}; at.x < mesh.width; ++at.x) {
        const int position = forward == East ? at.x : at.y;
        const Directions outputs = fabric.outputs(at, color);
        if (outputs.has(forward)) crossed[position + 1] = true;
        if (outputs.has(opposite(forward))) crossed[position] = true;
      }
    }
  }
  return crossed;
}

}  // namespace

Islands::Parts::Parts(const std::vector<bool>& crossed) {
  constexpr int kPesForAWastedLane =
      8;  // An island's last tile is partly empty, and costs as much as a full one.
  const int end = static_cast<int>(crossed.size());
  for (int position = 0; position < end; ++position) {
    const int length = position - starts.back();
    const int wasted = divide_up(length, kTileSide) * kTileSide - length;
    if (!crossed[position] && length >= kTileSide && wasted * kPesForAWastedLane <= length)
      starts.push_back(position);
    of_position.push_back(count());
  }
  starts.push_back(end);
}

Islands::Islands(const Program& program, bool may_cut)
    : program_(program),
      columns_(crossings(program.fabric(), East, may_cut)),
      rows_(crossings(program.fabric(), South, may_cut)),
      grids_(Mesh{columns_.count(), rows_.count()}.size()) {}

Area Islands::area(std::size_t island) const {
  const auto [column, row] = Mesh{columns_.count(), rows_.count()}.coord(island);
  const Coord origin{columns_.starts[column], rows_.starts[row]};
  return {origin, {columns_.starts[column + 1] - origin.x, rows_.starts[row + 1] - origin.y}};
}

const TileGrid& Islands::load(std::size_t island, const ResultBuilder& result, int threads) {
  if (!grids_[island]) grids_[island] = std::make_unique<TileGrid>(program_, result, area(island), threads);
  return *grids_[island];
}

void Islands::hand_over(ResultBuilder& result) && {
  for (const std::unique_ptr<TileGrid>& grid : grids_) grid->close(result);
  const Mesh mesh = program_.mesh();
  for (int y = 0; y < mesh.height; ++y) {
    for (Coord at{0, y}; at.x < mesh.width; ++at.x) result.add(std::move(grid_of(at).outcome(at)));
  }
}

Route Islands::route(Coord at, Color color) const {
  const RouterLane& router = tile_of(at).routers.channel(color)->lanes[lane_of(at)];
  return router.routing->positions[router.position];
}

int Islands::in_router(Coord at, Color color, Direction input) const {
  Channel* channel = tile_of(at).routers.channel(color);
  const Inlet* inlet = channel != nullptr ? channel->inlet(input) : nullptr;
  return inlet != nullptr ? inlet->buffer.held(lane_of(at)) : 0;
}

int Islands::in_input_queue(Coord at, Color color) const {
  const Channel* channel = tile_of(at).routers.channel(color);
  return channel != nullptr ? channel->input_queue.held(lane_of(at)) : 0;
}

int Islands::in_output_queue(Coord at, Color color) const {
  const Channel* channel = tile_of(at).routers.channel(color);
  return channel != nullptr ? channel->output_queue.held(lane_of(at)) : 0;
}

bool Islands::may_hold_wavelets(Coord at) const {
  for (const Channel& channel : tile_of(at).routers.channels()) {
    const RouterLane& router = channel.lanes[lane_of(at)];
    if (channel.planned.has(lane_of(at)) || !router.arriving.empty() || !router.inbox.empty() ||
        router.receiving_thread >= 0)
      return true;
  }
  return false;
}

}  // namespace wsesim::fast
