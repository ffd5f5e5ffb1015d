// Declaring the keys, and what each can be refused for alone.
#include "kernels/stencil/language/workload_keys.hpp"

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::stencil {
namespace {

constexpr int kMaxSide = 1'000'000;
constexpr std::int64_t kMaxCells = 1'000'000'000'000;
constexpr std::size_t kMaxStages = 64;
constexpr std::size_t kMaxPoints = 100'000;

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

void check_stages(Setting& list) {
  if (list.kind != Setting::Kind::List || list.items.empty() || list.items.size() > kMaxStages)
    throw InputError("expected a list of 1 to {} maps, as in [{{v: 'v + p[1,0]'}}, {{p: 'p + v'}}]",
                     kMaxStages);
  for (Setting& stage : list.items) {
    check_expressions(stage);
    if (stage.items.empty()) throw InputError("a stage is empty");
  }
}

// A name, or a map from names to axes, or a list of either.
void check_inputs(Setting& inputs) {
  if (inputs.kind != Setting::Kind::List) inputs = Setting::list({inputs});
  for (const Setting& item : inputs.items) {
    if (item.kind == Setting::Kind::Map) std::ranges::for_each(item.items, axis_named);
    if (item.kind != Setting::Kind::Map) item.as_text();
  }
}

void check_text(Setting& setting) { setting.as_text(); }
void check_nothing(Setting& /*setting*/) {}

// Also makes paths absolute, for the stored config.
void check_values(Setting& values) {
  if (values.kind != Setting::Kind::Map) {
    if (names_npy_file(values)) values.text = values.as_path();
    return;
  }
  for (Setting& entry : values.items) {
    entry.as_text();
    check_values(entry);
  }
}

// Once it has been read, each .npy file is declared as a path, so that it counts among the run's inputs.
void declare_values(Parameters& p, const std::string& key, Setting& values, const char* type,
                    const char* description) {
  if (values.kind == Setting::Kind::Map) {
    p.group(key, [&] {
      for (Setting& entry : values.items) declare_values(p, entry.key, entry, type, description);
    });
    return;
  }
  const bool is_file = values.kind == Setting::Kind::Scalar && names_npy_file(values);
  keep(p, key.c_str(), is_file ? "path" : type, values, check_values, description);
}

void declare_shape(Parameters& p, ShapeKeys& shape, bool is_star) {
  p.optional_group(is_star ? "star" : "box", shape.present, [&] {
    p.integer("radius", shape.radius, {1, is_star ? kMaxOffset : 6}, "cells",
              is_star ? "In place of update: u becomes a weighted sum of the cells on its axes, this far out."
                      : "In place of update: u becomes a weighted sum of the cube around it, this far out.");
    keep(p, "weights", "number, or list of numbers", shape.weights, check_texts,
         is_star ? "One for all points, one a distance from 0, or one a point. By default 1 / points."
                 : "One for all points, or one a point. By default 1 / points.");
  });
}

void declare_points(Parameters& p, std::vector<PointKeys>& points, bool are_sources,
                    const char* description) {
  const std::string noun = are_sources ? "source" : "receiver";
  const auto name_of = [noun](std::size_t index) { return fmt::format("{}{}", noun, index + 1); };
  const auto read = [&points, are_sources, name_of](const Setting& list) {
    if (list.as_list().size() > kMaxPoints)
      throw InputError("this is past the limit of {} points", with_commas(kMaxPoints));
    points.clear();
    for (const Setting& item : list.items) {
      PointKeys& point = points.emplace_back(PointKeys{.origin = item.origin});
      read_parameters(item, name_of(points.size() - 1),
                      [&](Parameters& own) { point.declare(own, are_sources); });
    }
  };
  const auto write = [&points, are_sources] {
    Setting list = points.empty() ? Setting{} : Setting::list();
    for (PointKeys& point : points)
      list.items.push_back(store_parameters([&](Parameters& own) { point.declare(own, are_sources); }));
    return list;
  };
  p.add({noun + "s", "list of maps", "", description, read, write});
  // Only the walk that describes keys enters here. It lists those of an item, and finds the signals' files.
  p.only_if(false, "it is in an item of " + noun + "s", [&] {
    PointKeys defaults;
    if (points.empty()) p.group(noun + "s[]", [&] { defaults.declare(p, are_sources); });
    for (std::size_t index = 0; index < points.size() && are_sources; ++index)
      p.group(name_of(index), [&] { points[index].declare(p, are_sources); });
  });
}

}  // namespace

bool names_npy_file(const Setting& setting) { return lower_case(setting.as_text()).ends_with(".npy"); }

int axis_named(const Setting& setting) {
  const auto found = std::ranges::find(kAxisNames, lower_case(setting.as_text()));
  if (found == kAxisNames.end()) throw InputError("expected x, y or z, not '{}'", setting.text);
  return static_cast<int>(found - kAxisNames.begin());
}

void PointKeys::declare(Parameters& p, bool is_source) {
  p.text("field", field, "Required: the name of a field.");
  p.integers("at", at, {2, kAxes}, {0, kMaxSide}, "cells", "Required: its cell, counted from 0.");
  p.require(!field.empty(), "field", "is required");
  p.require(!at.empty(), "at", "is required");
  if (!is_source) return;
  declare_values(p, "signal", signal, "a .npy file, or an expression",
                 "Required: one value a step. In an expression, t is the step, counted from 0.");
  p.require(signal.kind == Setting::Kind::Scalar, "signal",
            "is required: a .npy file, or an expression of t");
}

void WorkloadKeys::declare(Parameters& p) {
  p.path("mlir", mlir,
         "In place of update: a file in MLIR's stencil dialect, with the grid, steps and stages.");
  p.integers("grid", grid, {2, kAxes}, {1, kMaxSide}, "cells",
             "x, y and z, or x and y. Required, unless kernel.mlir has it.");
  if (mlir.empty()) {
    steps = steps.value_or(1);
    precision = precision.value_or(Precision::F32);
  }
  p.optional_integer("steps", steps, {1, 1'000'000'000}, "steps", "Time steps. With until, the most.");
  p.add({"dtype", "f32 or f16", "", "The type of every field. Scalars are f32.",
         [this](const Setting& given) {
           const std::string name = lower_case(given.as_text());
           if (name != "f32" && name != "f16")
             throw InputError("'{}' is not a choice. {}", given.text, suggest(name, {"f32", "f16"}));
           precision = name == "f16" ? Precision::F16 : Precision::F32;
         },
         [this] {
           return precision ? Setting::scalar(precision == Precision::F16 ? "f16" : "f32") : Setting{};
         }});
  keep(p, "constants", "map of numbers", constants, check_expressions,
       "Named numbers, such as 0.2 or -1/12.");
  p.only_if(mlir.empty(), "there is no kernel.mlir", [&] {
    keep(p, "scalars", "map of numbers", scalars, check_expressions,
         "Names and first values. Every PE holds them, and a stage may assign them.");
    keep(p, "inputs", "list of names", inputs, check_inputs,
         "Fields that are only read. {damping: z} is one that varies only along z.");
    keep(p, "let", "map of expressions", lets, check_expressions, "Named values within a stage.");
    keep(p, "update", "map of expressions", update, check_expressions,
         "The next value of each field, from the fields before the step.");
    keep(p, "stages", "list of maps of expressions", stages, check_stages,
         "In place of update: several, each of which reads what those before it wrote.");
    declare_shape(p, star, true);
    declare_shape(p, box, false);
    keep(p, "boundary", "fixed, zero, periodic or mirror; or a map by axis or by field", boundary,
         check_nothing,
         "fixed: a cell that would read outside the grid keeps its value. zero: it reads 0. periodic: it "
         "wraps around. mirror: cell -1 is cell 0.");
    p.only_if(boundary.kind != Setting::Kind::Scalar || lower_case(boundary.text) == "fixed",
              "boundary is fixed", [&] {
                keep(p, "margin", "integer, or one an axis", margin, check_margin,
                     "Cells this near a fixed face keep their value too.");
              });
  });
  keep(p, "until", "expression of scalars", until, check_text,
       "Ends the run after the first step in which it holds.");
  declare_values(p, "initial", initial, "noise, a .npy file or an expression; or a map of them by field",
                 "The fields before the first step. An expression may use x, y and z. By default seeded "
                 "noise in [-1, 1).");
  declare_points(p, sources, true, "Points that add a signal to a field after the last stage of each step.");
  declare_points(p, receivers, false, "Points at which a field is recorded after that.");

  std::int64_t cells = 1;
  for (const int side : grid) cells *= side;
  p.require(!grid.empty() || !mlir.empty(), "grid", "a stencil needs its grid, such as [100, 100, 604]");
  p.require(cells <= kMaxCells, "grid",
            fmt::format("{} cells are past the limit of {}", with_commas(cells), with_commas(kMaxCells)));
  const std::array forms{!update.items.empty(), !stages.items.empty(), star.present, box.present,
                         !mlir.empty()};
  p.require(std::ranges::count(forms, true) == 1, "update",
            "a stencil needs exactly one of update, stages, star, box and mlir");
}

}  // namespace wsesim::stencil
