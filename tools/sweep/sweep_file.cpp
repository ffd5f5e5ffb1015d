#include "tools/sweep/sweep_file.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>
#include <sstream>

#include "sim/core/error.hpp"
#include "sim/core/parameters.hpp"
#include "sim/core/random.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/setting_edits.hpp"
#include "sim/run/config/yaml.hpp"

namespace wsesim {
namespace {

constexpr std::int64_t kLargest = std::numeric_limits<std::int64_t>::max();
constexpr std::uint64_t kMaxSampledSpace = 1'000'000'000'000'000;
constexpr int kMaxTasks = 10'000;

// A key whose value is taken as it stands.
void declare_tree(Parameters& p, const char* key, Setting& tree) {
  p.add({.key = key, .read = [&](const Setting& given) { tree = given; }});
}

// A list of lines, or one block of text.
void declare_lines(Parameters& p, const char* key, std::vector<std::string>& lines) {
  const auto read = [&](const Setting& given) {
    for (const Setting& item : given.kind == Setting::Kind::List ? given.items : std::vector{given}) {
      if (item.kind == Setting::Kind::Empty)
        throw InputError("a line is empty. One that starts with # needs quotes");
      std::istringstream text(item.as_text());
      for (std::string line; std::getline(text, line);) lines.push_back(line);
    }
  };
  p.add({.key = key, .read = read});
}

void declare_scheduler(Parameters& p, SchedulerSettings& scheduler) {
  declare_lines(p, "header", scheduler.header);
  for (const std::string& line : scheduler.header) {
    p.require(line.empty() || line.starts_with('#') || line.starts_with('-'), "header",
              fmt::format("'{}' is not a directive. Shell commands go under scheduler.setup", line));
  }
  declare_lines(p, "setup", scheduler.setup);
  p.integer("tasks", scheduler.tasks, {1, kMaxTasks}, "tasks", "The size of the array job.");
  p.optional_integer("max_array_size", scheduler.max_array_size, {1, kLargest}, "tasks",
                     "The most tasks that the site allows in an array.");
}

Setting expand_range(const Setting& range) {
  constexpr Range<double> kAny{-1e15, 1e15};
  double from = 0;
  double to = 0;
  double step = 1;
  double times = 0;
  read_parameters(range, range.key, [&](Parameters& p) {
    p.real("from", from, kAny, "", "");
    p.real("to", to, kAny, "", "");
    p.real("times", times, {0, kAny.most}, "", "");
    const bool multiplies = range.find("times") != nullptr;
    p.only_if(!multiplies, "times is not given", [&] { p.real("step", step, kAny, "", ""); });
    p.require(range.find("to") != nullptr, "to", "required");
    p.require(multiplies ? from > 0 && times > 0 && (times - 1) * (to - from) >= 0 && times != 1
                         : step != 0 && step * (to - from) >= 0,
              multiplies ? "times" : "step", "this never leads from `from` to `to`");
  });
  constexpr double kRoundingSlack = 1e-9;  // So that steps of 0.1 reach 0.3.
  const double steps =
      (times > 0 ? std::log(to / from) / std::log(times) : (to - from) / step) + kRoundingSlack;
  if (!(steps < kMaxSweepPoints)) {
    throw InputError("{}: {}: the range is past the limit of {} values", range.origin, range.key,
                     with_commas(kMaxSweepPoints));
  }
  Setting list{.kind = Setting::Kind::List, .key = range.key, .origin = range.origin};
  for (int i = 0; i <= steps; ++i) {
    const double value = times > 0 ? from * std::pow(times, i) : from + i * step;
    list.items.push_back(
        {.kind = Setting::Kind::Scalar, .text = fmt::format("{:.15g}", value), .origin = range.origin});
  }
  return list;
}

Setting values_of(const Setting& swept) {
  if (swept.find("from") != nullptr) return expand_range(swept);
  if (swept.kind == Setting::Kind::List && !swept.items.empty()) return swept;
  throw InputError(
      "{}: {}: expected a list of values, or a range such as {{from: 16, to: 256, times: 2}}. A swept key is "
      "dotted, as in 'kernel.features: [16, 32]'",
      swept.origin, swept.key);
}

const std::vector<Setting>& swept_keys(const Setting& group) {
  if (group.kind == Setting::Kind::Map || group.kind == Setting::Kind::Empty) return group.items;
  throw InputError("{}: expected dotted keys, each with a list of values", group.origin);
}

}  // namespace

SweepFile::SweepFile(const Setting& file) {
  Setting crossed;
  Setting zipped;
  bool is_sampled = false;
  std::optional<std::int64_t> sample;
  std::int64_t seed = 1;
  read_parameters(file, "", [&](Parameters& p) {
    declare_tree(p, "base", base_);
    p.require(base_.kind == Setting::Kind::Scalar || base_.kind == Setting::Kind::Map, "base",
              "required: the path of a config, or the config itself");
    declare_tree(p, "sweep", crossed);
    declare_tree(p, "zip", zipped);
    p.require(!crossed.items.empty() || !zipped.items.empty(), "sweep",
              "required: dotted keys, each with a list of values");
    p.optional_group("sample", is_sampled, [&] {
      p.optional_integer("count", sample, {1, kMaxSweepPoints}, "points", "Drawn without repeats.");
      p.require(sample.has_value(), "count", "required");
      p.integer("seed", seed, {0, kLargest}, "", "Seeds the draw.");
    });
    p.group("limits", [&] {
      p.optional_integer("point_seconds", limits.point_seconds, {1, 100'000'000}, "seconds",
                         "Wall time of one point.");
      p.optional_integer("memory_bytes", limits.memory_bytes, {1, kLargest}, "bytes",
                         "Shared by the running points.");
    });
    p.group("scheduler", [&] { declare_scheduler(p, scheduler); });
  });
  if (base_.kind == Setting::Kind::Scalar) base_ = load_yaml(base_.as_path());
  set_dotted(base_, "output.file", {});  // Each point has a file of its own.

  for (const Setting& key : swept_keys(crossed)) add_dimension({key});
  for (const Setting& group : zipped.kind == Setting::Kind::List ? zipped.items : std::vector{zipped}) {
    if (!swept_keys(group).empty()) add_dimension(group.items);
  }
  choose_points(file, sample, seed);
}

void SweepFile::add_dimension(Dimension dimension) {
  const std::vector<std::string> earlier = keys();
  for (Setting& key : dimension) {
    key = values_of(key);
    if (std::ranges::find(earlier, key.key) != earlier.end())
      throw InputError("{}: {} is swept twice", key.origin, key.key);
    if (key.key == "output.file")
      throw InputError("{}: output.file cannot be swept: -o holds the points' files", key.origin);
    if (key.items.size() != dimension[0].items.size()) {
      throw InputError("{}: zip: {} has {} values, but {} has {}", key.origin, key.key, key.items.size(),
                       dimension[0].key, dimension[0].items.size());
    }
  }
  dimensions_.push_back(std::move(dimension));
}

void SweepFile::choose_points(const Setting& file, std::optional<std::int64_t> sample, std::uint64_t seed) {
  const std::uint64_t limit = sample ? kMaxSampledSpace : kMaxSweepPoints;
  std::uint64_t space = 1;
  for (const Dimension& dimension : dimensions_) {
    if (space > limit / dimension[0].items.size()) {
      throw InputError("{}: the cross product is past the limit of {} points{}", file.origin,
                       with_commas(static_cast<std::int64_t>(limit)),
                       sample ? "" : ". `sample: {count: N}` draws N of them");
    }
    space *= dimension[0].items.size();
  }
  // Floyd's sampling, which takes every point when asked for all.
  const std::uint64_t count = std::min<std::uint64_t>(space, sample.value_or(kMaxSweepPoints));
  Random random(seed);
  std::set<std::uint64_t> chosen;
  for (std::uint64_t last = space - count; last < space; ++last) {
    if (!chosen.insert(random.below(last + 1)).second) chosen.insert(last);
  }
  chosen_.assign(chosen.begin(), chosen.end());
}

std::vector<std::string> SweepFile::keys() const {
  std::vector<std::string> names;
  for (const Dimension& dimension : dimensions_) {
    for (const Setting& key : dimension) names.push_back(key.key);
  }
  return names;
}

std::vector<Setting> SweepFile::values(std::size_t point) const {
  std::uint64_t stride = 1;
  for (const Dimension& dimension : dimensions_) stride *= dimension[0].items.size();
  std::vector<Setting> values;
  for (const Dimension& dimension : dimensions_) {
    const std::size_t length = dimension[0].items.size();
    stride /= length;
    for (const Setting& key : dimension)
      values.emplace_back(key.items[chosen_[point] / stride % length]).key = key.key;
  }
  return values;
}

Setting SweepFile::config(std::size_t point, const std::vector<std::string>& unused_keys) const {
  // A swept group goes in before a swept key inside it.
  std::vector<Setting> changes = values(point);
  std::ranges::stable_sort(changes, {},
                           [](const Setting& change) { return std::ranges::count(change.key, '.'); });
  Setting config = base_;
  for (const Setting& change : changes) set_dotted(config, change.key, change);
  for (const std::string& key : unused_keys) set_dotted(config, key, {});
  return config;
}

}  // namespace wsesim
