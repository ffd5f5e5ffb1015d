// From the keys as written to a Workload: shorthands are spelt out, and expressions parsed and pruned.
#include <fmt/ranges.h>

#include <set>
#include <span>

#include "kernels/stencil/language/parser.hpp"
#include "kernels/stencil/language/stages.hpp"
#include "kernels/stencil/language/workload_keys.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::stencil {
namespace {

constexpr std::size_t kMaxFields = 200;
constexpr const char* kAnyName = "under constants, scalars, inputs, let, update or stages";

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

// The `update` that star or box stands for.
Setting shorthand(const WorkloadKeys& keys) {
  const ShapeKeys& shape = keys.star.present ? keys.star : keys.box;
  const std::vector<Triple> points =
      points_of(keys.star.present, shape.radius, static_cast<int>(keys.grid.size()));
  const std::vector<Setting>& weights = shape.weights.items;
  const bool by_distance = keys.star.present && std::ssize(weights) == shape.radius + 1;
  if (weights.size() > 1 && weights.size() != points.size() && !by_distance) {
    throw InputError("{}: expected 1{} or {} weights, not {}",
                     place_of(shape.weights, keys.star.present ? "star.weights" : "box.weights"),
                     keys.star.present ? fmt::format(", {}", shape.radius + 1) : "", points.size(),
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

std::vector<std::vector<Definition>> written_stages(const WorkloadKeys& keys) {
  if (keys.star.present || keys.box.present) return {definitions(shorthand(keys), "update")};
  if (keys.stages.items.empty()) return {definitions(keys.update, "update")};
  std::vector<std::vector<Definition>> stages;
  for (const Setting& stage : keys.stages.items)
    stages.push_back(definitions(stage, fmt::format("stages.{}", stages.size())));
  return stages;
}

int field_named(const Workload& work, const std::string& name, const std::string& place) {
  std::vector<std::string> names;
  for (const Field& field : work.fields) names.push_back(field.name);
  if (const auto found = std::ranges::find(names, name); found != names.end())
    return static_cast<int>(found - names.begin());
  throw InputError("{}: there is no field '{}'. {}", place, name, suggest(name, names));
}

// An expression of the constants and some variables, whose value is its last node.
Nodes formula(const Definition& definition, const WorkloadKeys& keys,
              const std::vector<std::string>& variables, const std::string& where) {
  Workload scope;
  const std::vector<Definition> constants = definitions(keys.constants, "constants");
  for (const std::string& name : variables)
    scope.scalars.push_back({std::ranges::count(constants, name, &Definition::name) > 0 ? "" : name});
  Parser parser(scope, constants, where);
  int root = parser.parse(definition);
  Nodes nodes = parser.nodes();
  prune(nodes, {&root});
  if (std::ranges::any_of(nodes, &Node::is_reduction))
    throw InputError("{}: a reduction has no meaning here", definition.place);
  return nodes;
}

Initial values_of(const Setting& setting, const std::string& place, const WorkloadKeys& keys,
                  const std::vector<std::string>& variables, const std::string& where) {
  if (names_npy_file(setting)) return {.kind = Initial::Kind::File, .file = setting.text};
  return {Initial::Kind::Formula, formula({"", setting.text, place}, keys, variables, where)};
}

void set_initial_values(Workload& work, const WorkloadKeys& keys) {
  const auto set = [&](Field& field, const Setting& setting) {
    if (lower_case(setting.text) == "noise") return;
    std::vector<std::string> axes(kAxisNames.begin(), kAxisNames.begin() + work.dimensions);
    for (int axis = 0; axis < work.dimensions; ++axis)
      axes[axis] = field.along.value_or(axis) == axis ? axes[axis] : "";
    field.initial = values_of(setting, place_of(setting, "initial"), keys, axes,
                              "a number, noise or a .npy file, nor a constant or an axis of this field");
  };
  for (Field& field : work.fields) {
    if (keys.initial.kind == Setting::Kind::Scalar) set(field, keys.initial);
  }
  for (const Setting& entry : keys.initial.items)
    set(work.fields[field_named(work, entry.key, place_of(entry, "initial"))], entry);
}

// One word, or a map by axis.
Boundaries boundaries_of(const Setting& setting, int dimensions) {
  const auto read = [](const Setting& word) {
    const auto found = std::ranges::find(kBoundaryNames, lower_case(word.text));
    if (found != kBoundaryNames.end()) return static_cast<Boundary>(found - kBoundaryNames.begin());
    throw InputError("{}: '{}' is not a boundary. {}", place_of(word, "boundary"), word.brief(),
                     suggest(word.text, {kBoundaryNames.begin(), kBoundaryNames.end()}));
  };
  Boundaries boundaries{};
  if (setting.kind != Setting::Kind::Map) std::fill_n(boundaries.begin(), dimensions, read(setting));
  for (const Setting& entry : setting.items) {
    const auto axis = std::ranges::find(kAxisNames, lower_case(entry.key)) - kAxisNames.begin();
    if (axis >= dimensions)
      throw InputError("{}: the grid has no axis '{}'", place_of(entry, "boundary"), entry.key);
    boundaries[axis] = read(entry);
  }
  return boundaries;
}

void set_boundaries(Workload& work, const Setting& boundary) {
  const auto all = [&](const auto& holds) { return std::ranges::all_of(boundary.items, holds); };
  const bool by_axis = all([](const Setting& entry) {
    return entry.kind != Setting::Kind::Map && std::ranges::count(kAxisNames, lower_case(entry.key)) > 0;
  });
  const bool by_field =
      all([&](const Setting& entry) { return std::ranges::count(work.fields, entry.key, &Field::name) > 0; });
  if (by_axis && by_field && !boundary.items.empty()) {
    throw InputError("{}: '{}' is both an axis and a field. Name the fields, and give each a map by axis",
                     place_of(boundary, "boundary"), boundary.items[0].key);
  }
  if (by_axis || boundary.kind != Setting::Kind::Map) {
    for (Field& field : work.fields) field.boundaries = boundaries_of(boundary, work.dimensions);
    return;
  }
  for (const Setting& entry : boundary.items)
    work.fields[field_named(work, entry.key, place_of(entry, "boundary"))].boundaries =
        boundaries_of(entry, work.dimensions);
}

Triple margin_of(const Setting& margin, int dimensions) {
  if (margin.items.size() > 1 && std::ssize(margin.items) != dimensions)
    throw InputError("{}: give one width, or one for each of the {} axes", place_of(margin, "margin"),
                     dimensions);
  Triple widths{};
  for (int axis = 0; axis < dimensions && !margin.items.empty(); ++axis)
    widths[axis] = static_cast<int>(margin.items[axis % margin.items.size()].as_integer());
  return widths;
}

// Every name that a stage assigns is a field, unless it is a scalar.
void declare_names(Workload& work, const WorkloadKeys& keys) {
  const std::vector<Definition> scalars = definitions(keys.scalars, "scalars");
  for (const Definition& scalar : scalars)
    work.scalars.push_back({scalar.name, formula(scalar, keys, {}, "under constants").back().number});
  std::vector<Definition> fields;
  const auto add = [&](const Definition& field, std::optional<int> along = {}) {
    if (along >= work.dimensions) throw InputError("{}: the grid has no axis z", field.place);
    if (fields.size() == kMaxFields)
      throw InputError("{}: this is past the limit of {} fields", field.place, kMaxFields);
    fields.push_back(field);
    work.fields.push_back({.name = field.name, .along = along});
  };
  for (const std::vector<Definition>& stage : written_stages(keys)) {
    for (const Definition& target : stage) {
      const auto is_among = [&](const auto& known) {
        return std::ranges::count(known, target.name, &Definition::name) > 0;
      };
      if (!is_among(scalars) && !is_among(fields)) add(target);
    }
  }
  for (const Setting& input : keys.inputs.items) {
    if (input.kind != Setting::Kind::Map) add({input.text, "", place_of(input, "inputs")});
    for (const Setting& entry : input.items)
      add({entry.key, "", place_of(entry, "inputs")}, axis_named(entry));
  }
  const std::vector<Definition> constants = definitions(keys.constants, "constants");
  const std::vector<Definition> lets = definitions(keys.lets, "let");
  const std::vector<Definition> traces(keys.receivers.empty() ? 0 : 1,
                                       {"receivers"});  // Their dataset has that name.
  check_names({&traces, &constants, &scalars, &lets, &fields});
  if (fields.empty()) throw InputError("{}: a stencil needs a field", place_of(keys.stages, "stages"));
}

std::vector<Definition> named_values(const WorkloadKeys& keys) {
  std::vector<Definition> values = definitions(keys.lets, "let");
  std::ranges::move(definitions(keys.constants, "constants"), std::back_inserter(values));
  return values;
}

// Also those that no stage uses.
void check_named_values(const Workload& work, const WorkloadKeys& keys) {
  Parser parser(work, named_values(keys), kAnyName);
  for (const Definition& constant : definitions(keys.constants, "constants")) {
    const int node = parser.parse(constant);
    if (parser.nodes()[node].kind != Node::Kind::Number)
      throw InputError("{}: a constant cannot read a field or a scalar. Put it under let", constant.place);
  }
  for (const Definition& let : definitions(keys.lets, "let")) parser.parse({let.name, let.name, let.place});
}

// A definition with no name is the test of `until`.
void parse_stage(Workload& work, const WorkloadKeys& keys, const std::vector<Definition>& stage) {
  Parser parser(work, named_values(keys), kAnyName);
  WrittenStage written;
  for (const Definition& definition : stage) {
    const int root = parser.parse(definition);
    const auto field = std::ranges::find(work.fields, definition.name, &Field::name);
    if (field != work.fields.end()) {
      written.updates.push_back({static_cast<int>(field - work.fields.begin()), root});
    } else if (parser.varies(root)) {
      throw InputError(
          "{}: this must be one number for the whole grid. Put what it reads of fields within sum, minimum "
          "or maximum",
          definition.place);
    } else {
      const auto scalar =
          std::ranges::find(work.scalars, definition.name, &Scalar::name) - work.scalars.begin();
      written.assignments.push_back({definition.name.empty() ? *work.until : static_cast<int>(scalar), root});
    }
  }
  written.nodes = parser.nodes();
  std::ranges::move(parser.warnings(), std::back_inserter(work.warnings));
  add_stage(work, std::move(written), margin_of(keys.margin, work.dimensions));
}

std::vector<Point> points_in(const Workload& work, const WorkloadKeys& keys, bool are_sources) {
  std::vector<Point> points;
  for (const PointKeys& given : are_sources ? keys.sources : keys.receivers) {
    const std::string place = place_of(
        {.origin = given.origin}, fmt::format("{}.{}", are_sources ? "sources" : "receivers", points.size()));
    Point& point = points.emplace_back(field_named(work, given.field, place));
    if (work.fields[point.field].along)
      throw InputError("{}: '{}' lies along one axis, and has no such cell", place, given.field);
    std::ranges::copy(given.at, point.at.begin());
    if (std::ssize(given.at) != work.dimensions || !std::ranges::equal(point.at, work.grid, std::less{})) {
      throw InputError("{}: at: [{}] is no cell of the grid of {}, whose cells count from 0", place,
                       fmt::join(given.at, ", "),
                       fmt::join(std::span(work.grid).first(work.dimensions), " x "));
    }
    if (are_sources)
      point.signal = values_of(given.signal, place + ".signal", keys, {"t"}, "a .npy file, a constant or t");
  }
  return points;
}

}  // namespace

Workload workload_of(const WorkloadKeys& keys, std::optional<Workload> program) {
  Workload work = program.value_or(Workload{.dimensions = static_cast<int>(keys.grid.size())});
  work.steps = keys.steps.value_or(work.steps);
  work.precision = keys.precision.value_or(work.precision);
  if (!program) {
    std::ranges::copy(keys.grid, work.grid.begin());
    declare_names(work, keys);
    set_boundaries(work, keys.boundary);
    check_named_values(work, keys);
    for (const std::vector<Definition>& stage : written_stages(keys)) parse_stage(work, keys, stage);
  }
  work.sources = points_in(work, keys, true);
  work.receivers = points_in(work, keys, false);
  if (!work.sources.empty() || !work.receivers.empty()) work.stages.push_back({Stage::Kind::Points});
  if (keys.until.kind == Setting::Kind::Scalar) {
    work.until = work.scalars.size();
    work.scalars.emplace_back();
    parse_stage(work, keys, {{"", keys.until.text, place_of(keys.until, "until")}});
  }
  set_initial_values(work, keys);
  check_workload(work);
  return work;
}

}  // namespace wsesim::stencil
