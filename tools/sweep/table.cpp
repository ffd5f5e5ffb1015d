#include "tools/sweep/table.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <set>

#include "sim/core/error.hpp"
#include "sim/core/setting.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

bool belongs_in_table(const std::string& key) {
  const bool is_about_host = key.starts_with("host.") && key != "host.estimated_bytes";
  constexpr std::array kAboutTheFile{"config",       "format_version",  "wsesim_version", "summary",
                                     "figure_units", "figure_meanings", "chosen"};
  return !is_about_host && std::ranges::find(kAboutTheFile, key) == kAboutTheFile.end();
}

// The values of a swept key: numbers if all of them are, and otherwise text as it was typed.
Column swept_column(const PointList& list, std::size_t key) {
  Column texts{list.keys[key]};
  Column numbers{list.keys[key]};
  for (const ListedPoint& point : list.points) texts.cells.emplace_back(point.values.at(key));
  try {
    for (const ListedPoint& point : list.points) {
      Cell& cell = numbers.cells.emplace_back();
      if (point.values[key].empty()) continue;
      const Setting value = Setting::scalar(point.values[key]);
      cell = value.as_real();
      if (value.as_real() == std::floor(value.as_real())) cell = value.as_integer();
    }
  } catch (const InputError&) {
    return texts;
  }
  return numbers;
}

const Column& column_named(const SweepTable& table, const std::string& name) {
  std::vector<std::string> names;
  for (const Column& column : table.columns) {
    if (names.emplace_back(column.name) == name) return column;
  }
  throw InputError("--pareto: there is no column '{}'. {}", name, suggest(name, names));
}

// One cost a row, of which less is better.
std::vector<double> costs_of(const SweepTable& table, const std::string& objective) {
  const bool maximizes = objective.starts_with("max:");
  const Column& column =
      column_named(table, objective.substr(maximizes || objective.starts_with("min:") ? 4 : 0));
  std::vector<double> costs;
  for (const Cell& cell : column.cells) {
    if (std::holds_alternative<std::string>(cell))
      throw InputError("--pareto: '{}' holds text, not numbers", column.name);
    costs.push_back(maximizes ? -number_in(cell) : number_in(cell));
  }
  return costs;
}

bool dominates(const std::vector<double>& a, const std::vector<double>& b) {
  return a != b && std::ranges::equal(a, b, std::less_equal{});
}

}  // namespace

double number_in(const Cell& cell) {
  return std::visit(
      []<class T>(const T& value) {
        if constexpr (std::is_arithmetic_v<T>) return static_cast<double>(value);
        return std::numeric_limits<double>::quiet_NaN();
      },
      cell);
}

std::string text_of(const Cell& cell) {
  return std::visit(
      []<class T>(const T& value) {
        if constexpr (!std::is_same_v<T, std::monostate>) return fmt::format("{}", value);
        return std::string();
      },
      cell);
}

SweepTable make_table(const PointList& list, const std::vector<PointRecord>& records) {
  SweepTable table{.swept_keys = list.keys, .units = list.units};
  std::set<std::string> unit_lists;  // Most points have the same.
  for (std::size_t key = 0; key < list.keys.size(); ++key) table.columns.push_back(swept_column(list, key));
  for (std::size_t row = 0; row < records.size(); ++row) {
    const auto put = [&](const std::string& name, Cell cell) {
      const auto found = std::ranges::find(table.columns, name, &Column::name);
      if (found - table.columns.begin() < std::ssize(list.keys)) return;  // A swept key keeps its column.
      Column& column = found != table.columns.end()
                           ? *found
                           : table.columns.emplace_back(Column{name, std::vector<Cell>(records.size())});
      column.cells[row] = std::move(cell);
    };
    const PointRecord& record = records[row];
    if (const std::string version = record.text("wsesim_version"); !version.empty())
      table.points_version = version;
    if (const std::string units = record.text("figure_units");
        !units.empty() && unit_lists.insert(units).second)
      table.units.merge(nlohmann::json::parse(units).get<std::map<std::string, std::string>>());
    put("status", name_of(record.status));
    put("message", record.message);
    put("file", record.status == Status::Ok ? record.file : "");
    put("width", std::int64_t{list.points[row].width});
    put("height", std::int64_t{list.points[row].height});
    put("cycles", {});
    for (const Figure& figure : record.figures) {
      if (belongs_in_table(figure.key)) put(figure.key, figure.value);
    }
  }
  return table;
}

std::vector<std::size_t> mark_pareto_front(SweepTable& table, const std::vector<std::string>& objectives) {
  const std::vector<Cell>& statuses = column_named(table, "status").cells;
  std::vector<std::vector<double>> costs(statuses.size());
  for (const std::string& objective : objectives) {
    const std::vector<double> column = costs_of(table, objective);
    for (std::size_t row = 0; row < costs.size(); ++row) costs[row].push_back(column[row]);
  }
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < costs.size(); ++row) {
    const bool is_whole = std::ranges::none_of(costs[row], [](double cost) { return std::isnan(cost); });
    if (is_whole && text_of(statuses[row]) == name_of(Status::Ok)) rows.push_back(row);
  }
  // In this order, only an earlier row can dominate a later one.
  std::ranges::stable_sort(rows, [&](std::size_t a, std::size_t b) { return costs[a] < costs[b]; });
  std::vector<std::size_t> front;
  Column marks{"pareto", std::vector<Cell>(costs.size(), false)};
  for (const std::size_t row : rows) {
    if (std::ranges::any_of(front, [&](std::size_t other) { return dominates(costs[other], costs[row]); }))
      continue;
    front.push_back(row);
    marks.cells[row] = true;
  }
  table.columns.push_back(std::move(marks));
  table.objectives = objectives;
  return front;
}

}  // namespace wsesim
