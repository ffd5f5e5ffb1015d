#include "kernels/gnn/mappings/grid/collectives.hpp"

#include "sim/core/error.hpp"
#include "sim/resources.hpp"

namespace wsesim {
namespace {

constexpr int kRowColors = 4;

struct LineColors {
  std::vector<Color> rows;
  std::vector<Color> columns;  // Two for each tier.
};

// A colour past the machine's last is refused when it is routed, which it may never be on short lines.
LineColors choose_colors(const GridPlan& plan, const FabricDescription& fabric) {
  LineColors colors{.columns = colors_with_switches(fabric)};
  if (colors.columns.size() < 2 && plan.replica.height > 2) {
    throw FitError(
        "the grid mapping's columns need 2 colours with switches, but the machine has {}. See "
        "machine.fabric.switch_colors and machine.fabric.colors",
        colors.columns.size());
  }
  std::ranges::stable_partition(colors.columns, [](Color color) { return index_of(color) >= kRowColors; });
  const std::size_t wanted = 2 * plan.sources.depths.size();
  const bool ends_in_single_pes = 1 << plan.sources.depths.back() == plan.replica.height;
  colors.columns.resize(std::min(colors.columns.size(), wanted - (ends_in_single_pes ? 2 : 0)));
  for (int number = 0; colors.rows.size() < kRowColors || colors.columns.size() < wanted; ++number) {
    if (std::ranges::count(colors.columns, color_number(number)) > 0) continue;
    (colors.rows.size() < kRowColors ? colors.rows : colors.columns).push_back(color_number(number));
  }
  return colors;
}

// All the rounds of a segment share the routes that are laid for their items together.
std::vector<AllGather> column_gathers(const std::vector<LineSegment>& segments, int rounds, Coord top,
                                      std::span<const Color> colors, const Machine& machine) {
  const std::size_t a_round = segments.size() / rounds;
  std::vector<AllGather> gathers;
  for (std::size_t index = 0; index < a_round; ++index) {
    const LineSegment& segment = segments[index];
    std::vector<int> starts = segment.starts;
    for (std::size_t later = index + a_round; later < segments.size(); later += a_round)
      std::ranges::transform(starts, segments[later].starts, starts.begin(), std::plus{});
    const AllGather whole(machine, Line{neighbor(top, South, segment.first), South, segment.length()},
                          colors[2 * segment.tier], colors[2 * segment.tier + 1], std::move(starts));
    gathers.push_back(whole.round(segment.starts));
  }
  for (std::size_t index = a_round; index < segments.size(); ++index)
    gathers.push_back(gathers[index % a_round].round(segments[index].starts));
  return gathers;
}

std::vector<ReduceScatter> row_reductions(const std::vector<LineSegment>& segments, Line row,
                                          std::span<const Color> colors) {
  const ReduceScatter whole(row, {colors[0], colors[1]}, {colors[2], colors[3]}, {});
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

int most_column_tiers(const Machine& machine) {
  const auto queues =
      std::min(std::ssize(machine.pe.input_queue_wavelets), std::ssize(machine.pe.output_queue_wavelets));
  const auto switches = std::ssize(colors_with_switches(machine.fabric));
  return std::max(
      1, std::min(static_cast<int>(std::min(queues - 2, switches)), machine.fabric.colors - kRowColors) / 2);
}

GridCollectives::GridCollectives(const GridPlan& plan, const Machine& machine) : plan_(plan) {
  const LineColors colors = choose_colors(plan, machine.fabric);
  const auto [width, height] = plan_.replica;
  for (std::size_t index = 0; index < plan.replicas.size(); ++index) {
    const Coord corner{plan.replicas.coord(index).x * width, plan.replicas.coord(index).y * height};
    for (int x = 0; x < width; ++x) {
      columns_.push_back(column_gathers(plan_.sources.segments[x], plan_.sources.rounds,
                                        neighbor(corner, East, x), colors.columns, machine));
    }
    for (int y = 0; y < height; ++y) {
      rows_.push_back(row_reductions(plan_.destinations.segments[y],
                                     {neighbor(corner, South, y), East, width}, colors.rows));
    }
  }
}

void GridCollectives::route(Program& program) const {
  for (const std::vector<AllGather>& column : columns_) {
    for (const AllGather& segment : std::span(column).first(column.size() / plan_.sources.rounds))
      segment.route(program);
  }
  for (const std::vector<ReduceScatter>& row : rows_) row.front().route(program);
}

GridStage<AllGather> GridCollectives::column_stage(int replica, Coord local, int stage) const {
  return stage_on_line(columns_[replica * plan_.replica.width + local.x], plan_.sources, local.x, local.y,
                       stage);
}

GridStage<ReduceScatter> GridCollectives::row_stage(int replica, Coord local, int stage) const {
  return stage_on_line(rows_[replica * plan_.replica.height + local.y], plan_.destinations, local.y, local.x,
                       stage);
}

}  // namespace wsesim
