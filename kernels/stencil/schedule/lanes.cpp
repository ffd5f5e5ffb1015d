#include "kernels/stencil/schedule/lanes.hpp"

#include "sim/core/error.hpp"
#include "sim/resources.hpp"

namespace wsesim::stencil {
namespace {

enum class Sharing { ByRadius, WidestMulticast, Neighbors };

// 0 if nothing needs to travel that way.
int radius_of(const Pass& pass, const Tiling& tiling, Direction direction) {
  const int axis = axis_of(direction);
  int radius = 0;
  for (const Need& need : pass.needs) radius = std::max(radius, -sign_of(direction) * need.read.offset[axis]);
  return tiling.pes(axis) > 1 || tiling.periodic[axis] ? radius : 0;
}

int widest_radius(const Passes& passes, const Tiling& tiling, Direction direction) {
  int radius = 0;
  passes.for_each([&](const Pass& pass) { radius = std::max(radius, radius_of(pass, tiling, direction)); });
  return radius;
}

// The lane's place in the list, to which it is added if new.
int lane_for(Lanes& lanes, const Tiling& tiling, Direction direction, int radius, bool multicast) {
  auto lane = std::ranges::find_if(lanes.all, [&](const Lane& known) {
    return known.direction == direction && known.multicast == multicast &&
           (!multicast || known.radius == radius);
  });
  if (lane == lanes.all.end()) lane = lanes.all.insert(lane, {direction, tiling, radius, multicast});
  lane->radius = std::max(lane->radius, radius);
  return static_cast<int>(lane - lanes.all.begin());
}

// Returns whether the machine has the queues and switches for them.
bool choose_lanes(const Workload& work, const Machine& machine, const Tiling& tiling, Sharing sharing,
                  Passes& passes, Lanes& lanes) {
  lanes = {.multicast = sharing != Sharing::Neighbors};
  passes.for_each([&](Pass& pass) {
    pass.waves.assign(1, {});
    for (const Direction direction : kLinkDirections) {
      int radius = radius_of(pass, tiling, direction);
      if (radius == 0) continue;
      if (sharing == Sharing::WidestMulticast) radius = widest_radius(passes, tiling, direction);
      pass.waves[0].push_back(lane_for(lanes, tiling, direction, radius, lanes.multicast && radius > 1));
    }
  });
  const auto for_halos = std::ssize(lanes.all);
  const bool reduces =
      std::ranges::count(work.stages, Stage::Kind::Reduce, &Stage::kind) > 0 && tiling.used.size() > 1;
  if (reduces) {
    // To meet in the middle takes a lane each way. Beside multicasts there are no queues for that.
    lanes.broadcast = Color{};
    lanes.meeting = lanes.multicast ? Coord{tiling.pes(0) - 1, tiling.pes(1) - 1}
                                    : Coord{tiling.pes(0) / 2, tiling.pes(1) / 2};
    for (const Direction direction : kLinkDirections) {
      if (Lane{direction, tiling}.position(lanes.meeting) > 0) lane_for(lanes, tiling, direction, 0, false);
    }
  }
  const auto switches = std::ssize(colors_with_switches(machine.fabric));
  return std::ranges::count(lanes.all, true, &Lane::multicast) <= switches &&
         lanes.all.size() + (reduces ? 1 : 0) <= machine.pe.input_queue_wavelets.size() &&
         lanes.all.size() <= machine.pe.output_queue_wavelets.size() &&
         (!machine.pe.microthread_follows_queue || for_halos <= kLinks);
}

// Returns how many it takes.
int assign_colors(Lanes& lanes, const FabricDescription& fabric) {
  const std::vector<Color> with_switches = colors_with_switches(fabric);
  std::set<int> taken;
  const auto take = [&](bool is_switched) {
    int color = 0;
    while ((is_switched && std::ranges::count(with_switches, color_number(color)) == 0) ||
           !taken.insert(color).second)
      ++color;
    return color_number(color);
  };
  for (const bool is_switched : {true, false}) {
    for (Lane& lane : lanes.all) {
      for (int left = lane.multicast == is_switched ? lane.plan_hops() : 0; left > 0; --left)
        lane.colors.push_back(take(is_switched));
    }
  }
  if (lanes.broadcast) lanes.broadcast = take(false);
  return static_cast<int>(taken.size());
}

}  // namespace

const Lane& Lanes::between_neighbors(Direction direction) const {
  return *std::ranges::find_if(
      all, [&](const Lane& lane) { return lane.direction == direction && !lane.multicast; });
}

Route Lanes::broadcast_route(const Tiling& tiling, Coord pe) const {
  const Coord root = tiling.on_mesh(meeting);
  Route route{pe.y != root.y   ? (pe.y > root.y ? North : South)
              : pe.x != root.x ? (pe.x > root.x ? West : East)
                               : Ramp};
  if (pe != root) route.outputs |= Ramp;
  for (const Direction onward : kLinkDirections) {
    const bool is_in_tree = axis_of(onward) == 1 || pe.y == root.y;
    if (is_in_tree && onward != route.input && tiling.used.contains(neighbor(pe, onward)))
      route.outputs |= onward;
  }
  return route;
}

Lanes plan_lanes(const Workload& work, const Machine& machine, const Tiling& tiling, Exchange wanted,
                 Passes& passes) {
  int radius = 0;
  for (const Direction direction : kLinkDirections)
    radius = std::max(radius, widest_radius(passes, tiling, direction));
  const char* obstacle = !tiling.is_one_column() || passes.steps.size() > 1
                             ? "one column a PE, and an exchange in every step"
                         : tiling.periodic[0] || tiling.periodic[1] ? "a boundary that is not periodic"
                         : radius > kMaxMulticastRadius             ? "a radius of at most 7"
                                                                    : nullptr;
  Lanes lanes;
  const auto fits = [&](Sharing sharing) {
    return choose_lanes(work, machine, tiling, sharing, passes, lanes) &&
           assign_colors(lanes, machine.fabric) <= machine.fabric.colors;
  };
  const bool tries =
      obstacle == nullptr && (wanted == Exchange::Multicast || (wanted == Exchange::Auto && radius > 1));
  if (!tries || !(fits(Sharing::ByRadius) || fits(Sharing::WidestMulticast))) {
    if (wanted == Exchange::Multicast) {
      throw InputError(
          "kernel.exchange: multicast needs {}. Use neighbor or auto",
          obstacle != nullptr ? obstacle : "a colour with a switch for each direction, and their queues");
    }
    choose_lanes(work, machine, tiling, Sharing::Neighbors, passes, lanes);
    if (const int colors = assign_colors(lanes, machine.fabric); colors > machine.fabric.colors) {
      throw FitError(
          "the exchange needs {} colours, but the machine has {}. machine.fabric.colors: {} would fit",
          colors, machine.fabric.colors, colors);
    }
  }
  for (Lane& lane : lanes.all) {
    lane.echoes = lane.multicast && !machine.fabric.switch_changes_both;
    lane.may_filter =
        lane.echoes && machine.fabric.filters >= std::ranges::count(lanes.all, true, &Lane::multicast);
  }
  return lanes;
}

}  // namespace wsesim::stencil
