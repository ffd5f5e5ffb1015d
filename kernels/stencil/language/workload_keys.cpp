// Declaring the keys, and what each can be refused for alone.
#include "kernels/stencil/language/workload_keys.hpp"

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

}  // namespace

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

}  // namespace wsesim::stencil
