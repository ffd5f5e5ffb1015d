#include "kernels/graph/list_columns.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace wsesim {
namespace {

using Names = std::vector<std::string>;
using Ends = std::pair<std::size_t, std::size_t>;

constexpr std::string_view kSourceWords[] = {"source", "src", "from", "origin", "sender"};
constexpr std::string_view kTargetWords[] = {"target", "dst", "to",       "destination", "dest",
                                             "tgt",    "trg", "receiver", "recipient"};
// These say only that a column holds vertices, so src_node_id means src.
constexpr std::string_view kIdWords[] = {"nodes", "node", "vertex", "index", "idx", "ids",
                                         "nid",   "id",   "number", "num",   "no",  "key"};
// These name the ends only together.
constexpr std::pair<std::string_view, std::string_view> kPairedWords[] = {
    {"1", "2"},     {"a", "b"},        {"u", "v"},       {"i", "j"},          {"head", "tail"},
    {"row", "col"}, {"row", "column"}, {"start", "end"}, {"citing", "cited"}, {"parent", "child"}};
constexpr std::string_view kWeightNames[] = {"weight", "weights", "edgeweight", "value", "w"};
constexpr std::string_view kIndexNames[] = {"", "unnamed0", "index", "edgeid"};
// Neither an end nor a weight.
constexpr std::string_view kLabelNames[] = {"time", "timestamp", "ts",       "date",     "year",    "type",
                                            "kind", "label",     "relation", "edgetype", "category"};
// No end, but perhaps a weight.
constexpr std::string_view kAmountNames[] = {"rating", "count",    "score",    "sign",  "cost",
                                             "length", "distance", "capacity", "amount"};

bool is_in(ColumnNames words, std::string_view name) { return std::ranges::count(words, name) > 0; }

std::string_view without_id_words(std::string_view name) {
  for (const std::string_view word : kIdWords) {
    if (name.starts_with(word)) return without_id_words(name.substr(word.size()));
    if (name.ends_with(word)) return without_id_words(name.substr(0, name.size() - word.size()));
  }
  return name;
}

// The column whose name means one of `words`. Of source and source_id, the plainer wins.
std::optional<std::size_t> column_meaning(const Names& names, ColumnNames words) {
  for (const std::string_view word : words) {
    if (const auto found = std::ranges::find(names, word); found != names.end()) return found - names.begin();
  }
  for (std::size_t column = 0; column < names.size(); ++column) {
    if (is_in(words, without_id_words(names[column]))) return column;
  }
  return std::nullopt;
}

// Adds the columns whose names differ only in that one starts or ends with `first` and the other with
// `second`.
void add_twins(const Names& names, std::string_view first, std::string_view second,
               std::vector<Ends>& twins) {
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::string& name = names[column];
    const auto add = [&](const std::string& twin) {
      const Ends ends{column, std::ranges::find(names, twin) - names.begin()};
      if (ends.second < names.size() && std::ranges::count(twins, ends) == 0) twins.push_back(ends);
    };
    if (name.starts_with(first)) add(std::string(second) + name.substr(first.size()));
    if (name.ends_with(first)) add(name.substr(0, name.size() - first.size()) + std::string(second));
  }
}

std::vector<Ends> sources_and_targets(const Names& names) {
  const auto source = column_meaning(names, kSourceWords);
  const auto target = column_meaning(names, kTargetWords);
  if (source && target) return {{*source, *target}};
  std::vector<Ends> ends;
  for (const std::string_view first : kSourceWords) {
    for (const std::string_view second : kTargetWords) add_twins(names, first, second, ends);
  }
  return ends;
}

// Each pair of columns that may be the ends, by the plainest rule that finds any.
std::vector<Ends> named_ends(const Names& names) {
  std::vector<Ends> ends = sources_and_targets(names);
  // Two columns are the ends whatever they are called, and the words below are too weak to swap them.
  if (!ends.empty() || names.size() <= 2) return ends;
  add_twins(names, "1", "2", ends);
  std::erase_if(ends, [&](Ends pair) { return parse_whole(names[pair.first]).has_value(); });
  for (const auto& [first, second] : kPairedWords) {
    const auto one = column_meaning(names, {&first, 1});
    const auto other = column_meaning(names, {&second, 1});
    // A bare start and end may be times, and pandas numbers the columns that have no names.
    if (!one || !other || names[*one] == "start" || names[*one] == "1") continue;
    if (std::ranges::count(ends, Ends{*one, *other}) == 0) ends.emplace_back(*one, *other);
  }
  return ends;
}

[[noreturn]] void refuse_columns(const Table& table) {
  table.lines().fail("cannot tell which columns hold the ends of an edge. Name them source and target");
}

// Without names for both, the ends are the two columns that can be nothing else.
Ends remaining_ends(const Table& table) {
  const Names& names = table.names();
  const auto source = column_meaning(names, kSourceWords);
  const auto target = column_meaning(names, kTargetWords);
  std::vector<std::size_t> open;
  for (std::size_t column = 0; column < names.size(); ++column) {
    const std::string& name = names[column];
    const bool is_other = is_in(kIndexNames, name) || is_in(kWeightNames, name) || is_in(kLabelNames, name) ||
                          is_in(kAmountNames, name);
    if (column != source && column != target && (names.size() == 2 || !is_other)) open.push_back(column);
  }
  const std::size_t needed = source || target ? 1 : 2;
  const auto may_be_id = [&](std::size_t column) {
    return column < table.cells().size() && parse_whole(table.cells().text[column]);
  };
  if (open.size() < needed) refuse_columns(table);
  const bool is_numbered = names[open.front()] == "0";
  if (!is_numbered && std::any_of(open.begin() + static_cast<long>(needed), open.end(), may_be_id)) {
    refuse_columns(table);
  }
  return {source.value_or(open.front()), target.value_or(open[needed - 1])};
}

Ends choose_ends(const Table& table) {
  if (table.names().empty()) return {0, 1};
  const std::vector<Ends> named = named_ends(table.names());
  if (named.size() > 1) refuse_columns(table);
  const Ends ends = named.empty() ? remaining_ends(table) : named.front();
  for (const std::size_t column : {ends.first, ends.second}) {
    const std::string_view name = table.names()[column];
    if (!name.empty()) table.column_named({&name, 1});  // Refuses a name that is there twice.
  }
  return ends;
}

}  // namespace

bool names_both_ends(const Names& names) { return !named_ends(names).empty(); }
bool names_source_and_target(const Names& names) { return !sources_and_targets(names).empty(); }

ListColumns choose_columns(const Table& table) {
  const auto [source, target] = choose_ends(table);
  ListColumns columns{source, target};
  if (table.width() == 2) return columns;
  const Cells& cells = table.cells();
  columns.has_attributes = cells.size() > 2 && cells.text.back().starts_with('{');
  columns.weight = table.column_named(kWeightNames);
  if (columns.weight) {
    columns.has_attributes = false;
  } else if (columns.has_attributes) {
    columns.weight = cells.size() - 1;
  } else if (const std::size_t after = std::max(source, target) + 1;
             after < cells.size() && spells_number(cells.text[after])) {
    // Without a name to go by, a number right after the ends is the weight.
    const Names& names = table.names();
    if (names.empty() || (after + 1 == names.size() && !is_in(kLabelNames, names[after]) &&
                          !is_in(kIndexNames, names[after]))) {
      columns.weight = after;
    }
  }
  return columns;
}

bool names_two_kinds(const Table& table, const ListColumns& columns) {
  constexpr std::string_view kPeople[] = {"user", "customer", "author"};
  constexpr std::string_view kThings[] = {"item", "movie", "product", "book", "paper"};
  if (table.names().empty()) return false;
  const Names ends{table.names()[columns.source], table.names()[columns.target]};
  return column_meaning(ends, kPeople) && column_meaning(ends, kThings);
}

std::string describe_columns(const Table& table, const ListColumns& columns) {
  const auto label = [&](std::size_t column) {
    return table.names().empty() ? std::to_string(column + 1)
                                 : fmt::format("{} ({})", column + 1, table.names()[column]);
  };
  return fmt::format("of {} columns, the source is {}, the target {} and the value {}", table.width(),
                     label(columns.source), label(columns.target),
                     columns.weight ? label(*columns.weight) : "none");
}

}  // namespace wsesim
