#include "kernels/stencil/schedule_keys.hpp"

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::stencil {
namespace {

// Two names leave the third axis inside the PE.
Triple read_axes(const Setting& setting) {
  std::vector<int> order;
  for (const Setting& item : setting.as_list()) {
    order.push_back(
        static_cast<int>(std::ranges::find(kAxisNames, lower_case(item.as_text())) - kAxisNames.begin()));
  }
  if (order.size() == 2) order.push_back(kAxes - order[0] - order[1]);
  if (!std::ranges::is_permutation(order, Triple{0, 1, 2}))
    throw InputError("expected x, y and z, in any order");
  return {order[0], order[1], order[2]};
}

std::vector<int> read_block(const Setting& setting) {
  if (lower_case(setting.text) == "auto") return {};
  std::vector<int> block;
  for (const Setting& item : setting.as_list()) {
    block.push_back(
        static_cast<int>(std::clamp<std::int64_t>(item.as_integer(), 0, std::numeric_limits<int>::max())));
  }
  if (block.size() != 2 || std::ranges::count(block, 0) > 0)
    throw InputError("expected auto, or two sizes from 1");
  return block;
}

}  // namespace

void ScheduleKeys::declare(Parameters& p) {
  p.add({"axes", "list of x, y and z", "",
         "The grid's axes that lie along the mesh's width, along its height, and inside a PE.",
         [this](const Setting& given) { order = read_axes(given); },
         [this] {
           Setting list = Setting::list();
           for (const int axis : order) list.items.push_back(Setting::scalar(kAxisNames[axis]));
           return list;
         }});
  p.add({"block", "auto, or list of 2 integers", "columns",
         "What a PE holds along the mesh's width and height. auto: the fewest that cover the grid.",
         [this](const Setting& given) { choices.block = read_block(given); },
         [this] {
           Setting list = choices.block.empty() ? Setting::scalar("auto") : Setting::list();
           for (const int side : choices.block) list.items.push_back(Setting::scalar(std::to_string(side)));
           return list;
         }});
  p.choice("blocks", choices.blocks, {"auto", "even", "uneven"},
           "even: all blocks but the last are alike. uneven: they differ by a cell, and use the whole mesh. "
           "auto: uneven if block is auto, unless a block would be narrower than the radius.");
  p.flag("fold", choices.fold,
         "Interleave each periodic axis along the mesh, so that no neighbour is over two hops away.");
  p.choice(
      "halos", choices.halos, {"auto", "kept", "resent"},
      "Whether a halo that has not changed is kept for the stages and steps that read it again. auto: kept "
      "if there are several stages and it fits. One stage alone stands for a part of a program, whose inputs "
      "may change.");
  p.integer("steps_per_exchange", choices.steps_per_exchange, {1, kMaxOffset}, "steps",
            "Exchange halos that are so many times as deep, so seldom, and compute on them too.");
  p.choice("directions", choices.directions, {"auto", "in_turn", "together"},
           "Whether halos that are added as they arrive travel one direction at a time. auto: together for "
           "columns of up to 8 cells.");
  p.choice("exchange", choices.exchange, {"auto", "neighbor", "multicast"},
           "neighbor: PEs relay what comes from further away. multicast: switches do. auto: multicast for a "
           "radius above 1, where it is possible.");
  p.integer("chunks", choices.chunks, {1, 1'000'000}, "chunks",
            "Parts of a PE's column that are exchanged and computed in turn. auto: the fewest that fit.");
  p.flag("overlap", choices.overlap, "Do the work that needs no halo while the first halo is on its way.");
  p.flag(
      "factor", choices.factor,
      "Share coefficients, use multiply-adds and add arrivals as they come. If false, compute as written.");
  p.flag("extrapolate", extrapolate,
         "Simulate a long run only until the cycles a step are steady, unless output.values asks for its "
         "values.");
}

void ScheduleKeys::report_choices(const Plan& plan, Report& report) const {
  if (choices.block.empty()) report.choose_list("kernel.block", {plan.tiling.block[0], plan.tiling.block[1]});
  if (choices.blocks == Blocks::Auto)
    report.choose("kernel.blocks", plan.tiling.is_spread ? "uneven" : "even");
  if (choices.halos == Halos::Auto) report.choose("kernel.halos", plan.keeps_halos ? "kept" : "resent");
  if (choices.directions == Turns::Auto)
    report.choose("kernel.directions", plan.directions_overlap ? "together" : "in_turn");
  if (choices.exchange == Exchange::Auto)
    report.choose("kernel.exchange", plan.lanes.multicast ? "multicast" : "neighbor");
  if (!choices.chunks) report.choose("kernel.chunks", plan.chunks);
}

}  // namespace wsesim::stencil
