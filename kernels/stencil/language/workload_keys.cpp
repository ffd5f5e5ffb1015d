#include "kernels/stencil/language/workload_keys.hpp"

#include <set>

#include "kernels/stencil/language/parser.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::stencil {
namespace {

constexpr int kMaxSide = 1'000'000;
constexpr std::int64_t kMaxCells = 1'000'000'000'000;
constexpr std::size_t kMaxFields = 200;

// A key that is kept as written, once `check` has passed it.
void keep(Parameters& p, const char* key, const char* type, Setting& kept, void (*check)(Setting&),
          const char* description) {
  const auto read = [&kept, check](const Setting& given) {
    kept = given;
    check(kept);
  };
  p.add({key, type, "", description, read, [&kept] { return kept; }});
}

// One value stands for a list of one.
void make_list(Setting& setting) {
  if (setting.kind != Setting::Kind::Scalar) return;
  setting.items = {setting};
  setting.kind = Setting::Kind::List;
}

void check_expressions(Setting& map) {
  for (const Setting& entry : map.as_map()) {
    if (entry.kind == Setting::Kind::Scalar) continue;
    const bool is_shorthand = entry.key == "star" || entry.key == "box";
    throw InputError("'{}' must be an expression{}", entry.key,
                     is_shorthand ? ". The shorthand goes directly under kernel, in place of update" : "");
  }
}

void check_texts(Setting& list) {
  make_list(list);
  for (const Setting& item : list.as_list()) item.as_text();
}

void check_margin(Setting& margin) {
  make_list(margin);
  for (const Setting& item : margin.as_list()) {
    if (item.as_integer() < 0 || item.as_integer() > kMaxSide) {
      throw InputError("{} is outside the range 0 to {}", item.text, kMaxSide);
    }
  }
}

Initial initial_of(const Setting& setting) {
  const std::string word = lower_case(setting.as_text());
  if (word == "noise") return {};
  if (word.ends_with(".npy")) return {.kind = Initial::Kind::File, .file = setting.as_path()};
  try {
    return {.kind = Initial::Kind::Constant, .constant = setting.as_real()};
  } catch (const InputError&) {
    throw InputError("'{}' is not a number, noise or a .npy file", setting.text);
  }
}

// Also makes paths absolute, for the stored config.
void check_initial(Setting& initial) {
  if (initial.kind == Setting::Kind::Map) {
    for (Setting& entry : initial.items) {
      entry.as_text();
      check_initial(entry);
    }
  } else if (const Initial start = initial_of(initial); start.kind == Initial::Kind::File) {
    initial.text = start.file;
  }
}

// Once it has been read, each .npy file is declared as a path, so that it counts among the run's inputs.
void declare_initial(Parameters& p, const std::string& key, Setting& initial) {
  if (initial.kind == Setting::Kind::Map) {
    p.group(key, [&] {
      for (Setting& entry : initial.items) declare_initial(p, entry.key, entry);
    });
    return;
  }
  const bool is_file =
      initial.kind == Setting::Kind::Scalar && initial_of(initial).kind == Initial::Kind::File;
  keep(p, key.c_str(), is_file ? "path" : "number, noise or a .npy file; or a map of them by field", initial,
       check_initial, "The fields before the first step. By default seeded noise in [-1, 1).");
}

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
    if (field.updated.empty()) field.updated = {};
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

}  // namespace

void WorkloadKeys::declare_shape(Parameters& p, Shape& shape, bool is_star) {
  p.optional_group(is_star ? "star" : "box", shape.present, [&] {
    p.integer("radius", shape.radius, {1, is_star ? kMaxOffset : 6}, "cells",
              is_star ? "In place of update: u becomes a weighted sum of the cells on its axes, this far out."
                      : "In place of update: u becomes a weighted sum of the cube around it, this far out.");
    keep(p, "weights", "number, or list of numbers", shape.weights, check_texts,
         is_star ? "One for all points, one a distance from 0, or one a point. By default 1 / points."
                 : "One for all points, or one a point. By default 1 / points.");
  });
}

void WorkloadKeys::declare(Parameters& p) {
  p.integers("grid", grid_, {2, kAxes}, {1, kMaxSide}, "cells", "Required: x, y and z, or x and y.");
  p.integer("steps", steps_, {1, 1'000'000'000}, "steps", "Time steps.");
  p.choice("dtype", precision_, {"f32", "f16"}, "The type of every field.");
  keep(p, "constants", "map of numbers", constants_, check_expressions,
       "Named numbers, such as 0.2 or -1/12.");
  keep(p, "inputs", "list of names", inputs_, check_texts, "Fields that are only read.");
  keep(p, "let", "map of expressions", lets_, check_expressions, "Named values within a step.");
  keep(p, "update", "map of expressions", updates_, check_expressions,
       "The next value of each field, from the fields before the step.");
  declare_shape(p, star_, true);
  declare_shape(p, box_, false);
  p.choice("boundary", boundary_, {"fixed", "zero", "periodic"},
           "fixed: a cell that would read outside the grid keeps its value. zero: it reads 0. periodic: it "
           "wraps around.");
  p.only_if(boundary_ == Boundary::Fixed, "boundary is fixed", [&] {
    keep(p, "margin", "integer, or one an axis", margin_, check_margin,
         "Cells this near a face keep their value too.");
  });
  declare_initial(p, "initial", initial_);

  std::int64_t cells = 1;
  for (const int side : grid_) cells *= side;
  p.require(!grid_.empty(), "grid", "a stencil needs its grid, such as [100, 100, 604]");
  p.require(cells <= kMaxCells, "grid",
            fmt::format("{} cells are past the limit of {}", with_commas(cells), with_commas(kMaxCells)));
  const int forms = (updates_.items.empty() ? 0 : 1) + (star_.present ? 1 : 0) + (box_.present ? 1 : 0);
  p.require(forms == 1, "update", "a stencil needs exactly one of update, star and box");
  p.require(updates_.items.size() + inputs_.items.size() <= kMaxFields, "update",
            fmt::format("this is past the limit of {} fields", kMaxFields));
}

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
  return work;
}

}  // namespace wsesim::stencil
