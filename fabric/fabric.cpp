#include "fabric/fabric.hpp"

#include <algorithm>

#include "sim/core/error.hpp"

namespace wsesim {

Fabric::Fabric(Mesh mesh, FabricDescription description)
    : mesh_(mesh), description_(std::move(description)) {}

void Fabric::set(Coord at, Color color, const Routing& routing) {
  const std::uint32_t number = admit(at, color, routing);
  std::uint32_t& stored = entries_[index_of(color)][mesh_.index(at)].routing;
  if (stored != 0) {
    throw ProgramError("PE {}, colour {}: routed twice. A colour has one input; routers cannot merge", at,
                       index_of(color));
  }
  stored = number;
}

Reroute Fabric::allow_reroute(Coord at, Color color, const Routing& routing) {
  const std::uint32_t number = admit(at, color, routing);
  if (this->routing(at, color) == nullptr) {
    throw ProgramError("PE {}, colour {}: give it a first route before a reroute", at, index_of(color));
  }
  return {at, color, routings_[number]};
}

std::vector<Color> Fabric::colors() const {
  std::vector<Color> used;
  for (int color = 0; color < kMaxColors; ++color) {
    if (!entries_[color].empty()) used.push_back(color_number(color));
  }
  return used;
}

std::uint32_t Fabric::admit(Coord at, Color color, const Routing& routing) {
  check(at, color, routing);
  std::vector<Entry>& entries = entries_[index_of(color)];
  entries.resize(mesh_.size());
  Entry& entry = entries[mesh_.index(at)];
  entry.inputs |= routing.all_inputs();
  entry.outputs |= routing.all_outputs();
  entry.filtered = entry.filtered || routing.filter.kind != Filter::Kind::None;

  const auto [found, is_new] = numbers_.try_emplace(routing, static_cast<std::uint32_t>(routings_.size()));
  if (is_new) routings_.push_back(&found->first);
  return found->second;
}

void Fabric::check(Coord at, Color color, const Routing& routing) const {
  const auto refuse = [&](std::string_view reason) {
    throw ProgramError("PE {}, colour {}: {}", at, index_of(color), reason);
  };
  if (index_of(color) >= description_.colors) {
    throw FitError(
        "PE {} uses colour {}, but the machine has {} colours. machine.fabric.colors: {} would fit", at,
        index_of(color), description_.colors, index_of(color) + 1);
  }
  const int positions = static_cast<int>(routing.positions.size());
  if (positions < 1 || positions > Routing::kMaxPositions) refuse("a switch has 1 to 4 positions");
  if (routing.start < 0 || routing.start >= positions) refuse("the starting position does not exist");

  const std::vector<int>& switched = description_.switch_colors;
  if (positions > 1 && !switched.empty() && std::ranges::find(switched, index_of(color)) == switched.end()) {
    refuse("this colour has no switch (see machine.fabric.switch_colors)");
  }
  for (int i = 1; i < positions && !description_.switch_changes_both; ++i) {
    const Route before = routing.positions[i - 1];
    if (before.input != routing.positions[i].input && before.outputs != routing.positions[i].outputs) {
      refuse("on this machine a switch position changes the input or the outputs, not both");
    }
  }
  for (const Direction link : kLinkDirections) {
    if (routing.all_outputs().has(link) && !mesh_.contains(neighbor(at, link))) {
      refuse(fmt::format("the route leaves the mesh to the {}", name_of(link)));
    }
  }
  const Filter& filter = routing.filter;
  if (filter.kind == Filter::Kind::Counter && filter.start >= filter.period) {
    refuse("a counter filter must start below its period");
  }
}

}  // namespace wsesim
