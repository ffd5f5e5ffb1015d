// From the keys as written to a Workload: shorthands are spelt out, and expressions parsed and pruned.
#include <set>

#include "kernels/stencil/language/parser.hpp"
#include "kernels/stencil/language/workload_keys.hpp"
#include "sim/core/error.hpp"
#include "sim/core/half.hpp"
#include "sim/core/text.hpp"

namespace wsesim::stencil {
namespace {

std::string place_of(const Setting& setting, std::string_view key) {
  return fmt::format("{}{}kernel.{}", setting.origin, setting.origin.empty() ? "" : ": ", key);
}

std::vector<Definition> definitions(const Setting& map, std::string_view key) {
  std::vector<Definition> found;
  for (const Setting& entry : map.items) {
    found.push_back({entry.key, entry.text, place_of(entry, fmt::format("{}.{}", key, entry.key))});
  }
  return found;
}

void check_names(std::initializer_list<const std::vector<Definition>*> groups) {
  std::set<std::string> seen;
  for (const auto* group : groups) {
    for (const auto& [name, text, place] : *group) {
      if (!is_name(name)) throw InputError("{}: '{}' is not a name: use letters, digits and _", place, name);
      if (!seen.insert(name).second) throw InputError("{}: '{}' is declared twice", place, name);
    }
  }
}

// In ascending order of x, then y, then z.
std::vector<Triple> points_of(bool is_star, int radius, int dimensions) {
  const int depth = dimensions == kAxes ? radius : 0;
  std::vector<Triple> points;
  for (int x = -radius; x <= radius; ++x) {
    for (int y = -radius; y <= radius; ++y) {
      for (int z = -depth; z <= depth; ++z) {
        if (!is_star || std::ranges::count(Triple{x, y, z}, 0) >= 2) points.push_back({x, y, z});
      }
    }
  }
  return points;
}

// Drops the nodes that no update uses.
void keep_used_nodes(const std::vector<Node>& all, Workload& work) {
  std::vector<bool> used(all.size());
  const auto use = [&](int node) {
    if (node != kNoNode) used[node] = true;
  };
  for (const Field& field : work.fields) use(field.update);
  for (std::size_t node = all.size(); node-- > 0;) {
    if (!used[node]) continue;
    use(all[node].left);
    use(all[node].right);
  }
  std::vector<int> renumbered(all.size());
  const auto renumber = [&](int& node) { node = node == kNoNode ? kNoNode : renumbered[node]; };
  for (std::size_t node = 0; node < all.size(); ++node) {
    if (!used[node]) continue;
    renumbered[node] = static_cast<int>(work.nodes.size());
    Node& kept = work.nodes.emplace_back(all[node]);
    renumber(kept.left);
    renumber(kept.right);
  }
  for (Field& field : work.fields) renumber(field.update);
}

void set_updated_cells(Workload& work, const Setting& margin) {
  if (margin.items.size() > 1 && std::ssize(margin.items) != work.dimensions) {
    throw InputError("{}: give one width, or one for each of the {} axes", place_of(margin, "margin"),
                     work.dimensions);
  }
  std::vector<Reach> reaches;
  for (const Node& node : work.nodes) {
    Reach reach;
    reach.include(node.offset);
    for (const int operand : {node.left, node.right}) {
      if (operand != kNoNode) reach.include(reaches[operand]);
    }
    reaches.push_back(reach);
  }
  for (int index = 0; index < std::ssize(work.fields); ++index) {
    Field& field = work.fields[index];
    if (field.update == kNoNode) continue;
    field.updated = work.whole();
    if (work.boundary != Boundary::Fixed || work.copied_field(index) >= 0) continue;
    for (int axis = 0; axis < work.dimensions; ++axis) {
      const auto width =
          static_cast<int>(margin.items.empty() ? 0 : margin.items[axis % margin.items.size()].as_integer());
      field.updated.low[axis] = std::max(width, reaches[field.update].below[axis]);
      field.updated.high[axis] -= std::max(width, reaches[field.update].above[axis]);
    }
    if (!field.updated.empty()) continue;
    throw InputError(
        "kernel.grid: no cell of '{}' is updated: with a fixed boundary, each lies in the margin or would "
        "read outside the grid. Use a larger grid, a smaller radius or margin, or kernel.boundary: zero",
        field.name);
  }
}

void set_initial_values(Workload& work, const Setting& initial, const std::vector<std::string>& names) {
  if (initial.kind == Setting::Kind::Scalar) {
    for (Field& field : work.fields) field.initial = initial_of(initial);
  }
  for (const Setting& entry : initial.items) {
    const auto field = std::ranges::find(work.fields, entry.key, &Field::name);
    if (field == work.fields.end()) {
      throw InputError("{}: there is no field '{}'. {}", place_of(entry, "initial"), entry.key,
                       suggest(entry.key, names));
    }
    field->initial = initial_of(entry);
  }
}

// A number that rounding ruins would give a result of zeros or infinities.
void require_range(const Workload& work) {
  const auto require = [&](double number, const std::string& name) {
    const bool is_f16 = work.precision == Precision::F16;
    const auto single = static_cast<float>(number);
    const double rounded = is_f16 ? static_cast<float>(Half(single)) : single;
    if (std::abs(rounded - number) <= std::abs(number) / 64) return;
    throw InputError("{} {:g} is too {} for kernel.dtype: {}, and would become {:g}", name, number,
                     std::abs(number) > 1 ? "large" : "small", is_f16 ? "f16" : "f32", rounded);
  };
  for (const Node& node : work.nodes) require(node.number, "kernel.update: the number");
  for (const Field& field : work.fields)
    require(field.initial.constant, "kernel.initial: " + field.name + ":");
}

}  // namespace

// The `update` key, or what a shorthand stands for.
Setting WorkloadKeys::updates() const {
  if (!star_.present && !box_.present) return updates_;
  const Shape& shape = star_.present ? star_ : box_;
  const std::vector<Triple> points = points_of(star_.present, shape.radius, static_cast<int>(grid_.size()));
  const std::vector<Setting>& weights = shape.weights.items;
  const bool by_distance = star_.present && std::ssize(weights) == shape.radius + 1;
  if (weights.size() > 1 && weights.size() != points.size() && !by_distance) {
    throw InputError("{}: expected 1{} or {} weights, not {}",
                     place_of(shape.weights, star_.present ? "star.weights" : "box.weights"),
                     star_.present ? fmt::format(", {}", shape.radius + 1) : "", points.size(),
                     weights.size());
  }
  std::vector<std::string> terms;
  for (const auto& [x, y, z] : points) {
    const std::size_t index = by_distance ? std::abs(x + y + z) : terms.size();
    const std::string weight =
        weights.empty() ? fmt::format("1/{}", points.size()) : weights[index % weights.size()].text;
    terms.push_back(fmt::format("({})*u[{},{},{}]", weight, x, y, z));
  }
  Setting expanded = Setting::map();
  expanded.set("u", Setting::scalar(join(terms, " + "))).origin = shape.weights.origin;
  return expanded;
}

Workload WorkloadKeys::workload() const {
  Workload work{.dimensions = static_cast<int>(grid_.size()),
                .steps = steps_,
                .precision = precision_,
                .boundary = boundary_};
  std::ranges::copy(grid_, work.grid.begin());

  const std::vector<Definition> constants = definitions(constants_, "constants");
  const std::vector<Definition> assigned = definitions(updates(), "update");
  std::vector<Definition> values = definitions(lets_, "let");
  std::vector<Definition> inputs;
  for (const Setting& input : inputs_.items) inputs.push_back({input.text, "", place_of(input, "inputs")});
  check_names({&constants, &inputs, &values, &assigned});

  std::vector<std::string> names;
  for (const Definition& field : assigned) names.push_back(field.name);
  for (const Definition& field : inputs) names.push_back(field.name);
  for (const std::string& name : names) work.fields.push_back({.name = name});

  values.insert(values.end(), constants.begin(), constants.end());
  Parser parser(names, values, work.dimensions);
  for (const Definition& constant : constants) {
    const int node = parser.parse(constant);
    if (parser.nodes()[node].kind != Node::Kind::Number) {
      throw InputError("{}: a constant cannot read a field. Put it under let", constant.place);
    }
  }
  for (std::size_t i = 0; i < assigned.size(); ++i) work.fields[i].update = parser.parse(assigned[i]);
  for (const Definition& value : values)
    parser.parse({value.name, value.name, value.place});  // Unused ones too.

  keep_used_nodes(parser.nodes(), work);
  set_updated_cells(work, margin_);
  set_initial_values(work, initial_, names);
  require_range(work);
  if (work.updated_cells() == 0)
    throw InputError("kernel.update: every update is a plain copy, so a step does no work");
  return work;
}

}  // namespace wsesim::stencil
