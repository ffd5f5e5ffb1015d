#include "kernels/gnn/mappings/grid/collectives.hpp"

namespace wsesim {
namespace {

constexpr int kRowColors = 4;

// All the rounds of a segment share the routes that are laid for their items together.
std::vector<AllGather> column_gathers(const std::vector<LineSegment>& segments, int rounds, Coord top,
                                      const Machine& machine) {
  const std::size_t a_round = segments.size() / rounds;
  std::vector<AllGather> gathers;
  for (std::size_t index = 0; index < a_round; ++index) {
    const LineSegment& segment = segments[index];
    std::vector<int> starts = segment.starts;
    for (std::size_t later = index + a_round; later < segments.size(); later += a_round)
      std::ranges::transform(starts, segments[later].starts, starts.begin(), std::plus{});
    const int color = kRowColors + 2 * segment.tier;
    const AllGather whole(machine, Line{neighbor(top, South, segment.first), South, segment.length()},
                          color_number(color), color_number(color + 1), std::move(starts));
    gathers.push_back(whole.round(segment.starts));
  }
  for (std::size_t index = a_round; index < segments.size(); ++index)
    gathers.push_back(gathers[index % a_round].round(segments[index].starts));
  return gathers;
}

std::vector<ReduceScatter> row_reductions(const std::vector<LineSegment>& segments, Line row) {
  const ReduceScatter whole(row, {Color{0}, Color{1}}, {Color{2}, Color{3}}, {});
  std::vector<ReduceScatter> reductions;
  for (const LineSegment& segment : segments)
    reductions.push_back(whole.stretch(segment.first, segment.starts, segment.is_mirrored));
  return reductions;
}

template <class Collective>
GridStage<Collective> stage_on_line(const std::vector<Collective>& collectives, const LineOrder& order,
                                    int line, int on_line, int number) {
  GridStage<Collective> stage{collectives[order.segment_index(number, on_line)]};
  for (int each = 0; each <= number; ++each) {
    const LineSegment& segment = order.segments[line][order.segment_index(each, on_line)];
    stage.position = segment.turn_of(on_line);
    stage.offset = segment.offset;
    if (each < number)
      stage.own_offset += segment.starts[stage.position + 1] - segment.starts[stage.position];
  }
  return stage;
}

}  // namespace

GridCollectives::GridCollectives(const GridPlan& plan, const Machine& machine) : blocks_(plan.blocks) {
  const auto [width, height] = blocks_.replica;
  for (std::size_t index = 0; index < plan.replicas.size(); ++index) {
    const Coord corner{plan.replicas.coord(index).x * width, plan.replicas.coord(index).y * height};
    for (int x = 0; x < width; ++x) {
      columns_.push_back(column_gathers(blocks_.sources.segments[x], blocks_.sources.rounds,
                                        neighbor(corner, East, x), machine));
    }
    for (int y = 0; y < height; ++y) {
      rows_.push_back(
          row_reductions(blocks_.destinations.segments[y], {neighbor(corner, South, y), East, width}));
    }
  }
}

void GridCollectives::route(Program& program) const {
  for (const std::vector<AllGather>& column : columns_) {
    for (const AllGather& segment : std::span(column).first(column.size() / blocks_.sources.rounds))
      segment.route(program);
  }
  for (const std::vector<ReduceScatter>& row : rows_) row.front().route(program);
}

GridStage<AllGather> GridCollectives::column_stage(int replica, Coord local, int stage) const {
  return stage_on_line(columns_[replica * blocks_.replica.width + local.x], blocks_.sources, local.x, local.y,
                       stage);
}

GridStage<ReduceScatter> GridCollectives::row_stage(int replica, Coord local, int stage) const {
  return stage_on_line(rows_[replica * blocks_.replica.height + local.y], blocks_.destinations, local.y,
                       local.x, stage);
}

}  // namespace wsesim
