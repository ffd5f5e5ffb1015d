// SNAP and CSV edge lists: a row is a source, a target and perhaps a weight. A header may name them in any
// order.
#include <algorithm>
#include <cmath>

#include "kernels/formats/table.hpp"
#include "kernels/graph/readers.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

constexpr std::string_view kSourceNames[] = {"source", "src",      "from",       "sourceid",   "srcid",
                                             "fromid", "fromnode", "fromnodeid", "sourcenode", "srcnode"};
constexpr std::string_view kTargetNames[] = {"target",   "dst",        "to",     "dest", "destination",
                                             "tgt",      "targetid",   "dstid",  "toid", "tonode",
                                             "tonodeid", "targetnode", "dstnode"};
constexpr std::string_view kWeightNames[] = {"weight", "weights", "edgeweight", "value", "w"};
constexpr std::string_view kIndexNames[] = {"", "unnamed0", "index", "edgeid"};

struct Columns {
  std::size_t source = 0;
  std::size_t target = 1;
  std::optional<std::size_t> weight;
};

// The table stands at its first row.
Columns choose_columns(const Table& table) {
  const auto& names = table.names();
  std::vector<std::size_t> unclaimed;
  for (std::size_t column = 0; column < table.width(); ++column) {
    if (names.empty() || table.width() == 2 || std::ranges::count(kIndexNames, names[column]) == 0) {
      unclaimed.push_back(column);
    }
  }
  const auto source = table.column_named(kSourceNames);
  const auto target = table.column_named(kTargetNames);
  auto weight = table.column_named(kWeightNames);
  if (table.width() == 2) weight.reset();
  std::erase_if(unclaimed,
                [&](std::size_t column) { return column == source || column == target || column == weight; });

  const auto claim = [&](std::optional<std::size_t> named) {
    if (named) return *named;
    // "id" may be an edge's or a vertex's.
    if (unclaimed.empty() || (table.width() > 2 && !names.empty() && names[unclaimed.front()] == "id")) {
      table.lines().fail("cannot tell which columns hold the ends of an edge. Name them source and target");
    }
    const std::size_t column = unclaimed.front();
    unclaimed.erase(unclaimed.begin());
    return column;
  };
  Columns columns{claim(source), claim(target), weight};
  // Without a name to go by, a number right after the ends is the weight.
  const std::size_t after = std::max(columns.source, columns.target) + 1;
  if (!weight && (names.empty() || unclaimed == std::vector{after}) && after < table.cells().size() &&
      spells_number(table.cells().text[after])) {
    columns.weight = after;
  }
  return columns;
}

std::string describe(const Table& table, const Columns& columns) {
  const auto label = [&](std::size_t column) {
    return table.names().empty() ? std::to_string(column + 1)
                                 : fmt::format("{} ({})", column + 1, table.names()[column]);
  };
  return fmt::format("of {} columns, the source is {}, the target {} and the value {}", table.width(),
                     label(columns.source), label(columns.target),
                     columns.weight ? label(*columns.weight) : "none");
}

// SNAP's "# Nodes: 7115 Edges: 103689" counts the rows, or half of them if both directions are listed.
void check_stated_edges(const Table& table, std::uint64_t edges) {
  for (const Table::Line& comment : table.comments()) {
    const std::string text = lower_case(comment.text);
    const std::size_t at = text.find("edges:");
    if (at == std::string::npos || text.find("nodes:") > at) continue;
    Cells rest;
    rest.split_packed(std::string_view(text).substr(at + 6));
    const auto stated = rest.size() == 1 ? parse_whole(rest.text[0]) : std::nullopt;
    if (stated && edges != *stated && edges != 2 * *stated) {
      table.lines().fail_at(comment.number,
                            fmt::format("states {} edges, but the file holds {}. If it is not "
                                        "truncated, mend or delete this line",
                                        *stated, edges));
    }
  }
}

// Three unnamed columns of whole numbers, the first counting the rows, may be an index and two ends.
bool may_start_with_index(const std::vector<std::uint64_t>& ends, const std::vector<double>& values) {
  if (values.size() < 5 || ends[0] > 1) return false;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (ends[2 * k] != ends[0] + k || values[k] < 0 || values[k] != std::floor(values[k])) return false;
  }
  return std::ranges::count(values, values[0]) != std::ssize(values);
}

// Some lists open with "vertices edges", which reads just like an edge.
bool may_start_with_sizes(const std::vector<std::uint64_t>& ends) {
  if (ends.size() < 10 || ends[1] != ends.size() / 2 - 1) return false;
  const std::uint64_t largest = *std::max_element(ends.begin() + 2, ends.end());
  return ends[0] >= largest && std::max(ends[0], ends[1]) > largest;
}

}  // namespace

GraphFile read_edge_list(const std::string& path) {
  std::vector<std::string_view> known(std::begin(kSourceNames), std::end(kSourceNames));
  known.insert(known.end(), std::begin(kTargetNames), std::end(kTargetNames));
  Table table(path, 2, known);
  if (!table.next()) throw InputError("{}: holds no edges", path);
  const std::uint64_t first_line = table.lines().number();
  const Columns columns = choose_columns(table);

  GraphFile file;
  std::vector<std::uint64_t> ends;
  do {
    ends.push_back(table.whole(columns.source, "source"));
    ends.push_back(table.whole(columns.target, "target"));
    if (columns.weight) file.values.push_back(table.real(*columns.weight, "weight"));
  } while (table.next());

  check_stated_edges(table, ends.size() / 2);
  if (table.names().empty() && may_start_with_index(ends, file.values)) {
    table.lines().fail_at(first_line,
                          "the first column counts the rows, so it may be an index or the source. "
                          "Add a header: index,source,target or source,target,weight");
  }
  if (table.names().empty() && may_start_with_sizes(ends)) {
    table.lines().fail_at(first_line,
                          "may be an edge, or the counts of vertices and edges. Start it with # if "
                          "it is counts; otherwise put a header above it: source,target");
  }
  for (const Table::Line& title : table.titles()) {
    file.notes.push_back(
        fmt::format("line {} was skipped as a title: {}", title.number, excerpt(title.text)));
  }
  if (table.width() > 2 || columns.source != 0) file.notes.push_back(describe(table, columns));
  set_compacted_edges(file, ends, path);
  return file;
}

}  // namespace wsesim
