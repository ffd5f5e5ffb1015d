// SNAP, KONECT, NetworkX and CSV edge lists: a row is a source, a target and perhaps a weight. A header may
// name them in any order.
#include <algorithm>
#include <cmath>

#include "kernels/graph/list_columns.hpp"
#include "kernels/graph/list_preamble.hpp"
#include "kernels/graph/readers.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

// The weight in NetworkX's {'weight': 2.0, 'lanes': 2}, where NumPy 2 writes np.float64(2.0).
std::optional<double> weight_attribute(const Table& table, std::size_t column) {
  const std::string_view cell = column < table.cells().size() ? table.cells().text[column] : "";
  if (!cell.starts_with('{') || !cell.ends_with('}')) {
    table.lines().fail(fmt::format("the attributes {} are not within braces", excerpt(cell)));
  }
  const std::size_t key = std::min(cell.find("'weight':"), cell.find("\"weight\""));
  if (key == std::string_view::npos) return std::nullopt;
  std::string_view text = cell.substr(cell.find(':', key) + 1);
  text = text.substr(0, text.find_first_of(",})"));
  text.remove_prefix(text.find_last_of(" (") + 1);
  const std::optional<double> weight = parse_real(text);
  if (!weight) table.lines().fail(fmt::format("the weight in {} is not a finite number", excerpt(cell)));
  return weight;
}

// Three unnamed columns of whole numbers, the first counting the rows, may be an index and two ends.
bool may_start_with_index(const std::vector<std::uint64_t>& ends, const std::vector<double>& values) {
  if (values.size() < 5 || ends[0] > 1) return false;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (ends[2 * k] != ends[0] + k || values[k] < 0 || values[k] != std::floor(values[k])) return false;
  }
  return std::ranges::count(values, values[0]) != std::ssize(values);
}

// Some lists open with "vertices edges" or "rows columns entries", which reads just like an edge.
bool may_start_with_sizes(const std::vector<std::uint64_t>& ends, const std::vector<double>& values) {
  if (ends.size() < 10) return false;
  const std::uint64_t edges = ends.size() / 2 - 1;
  const std::uint64_t largest = *std::max_element(ends.begin() + 2, ends.end());
  const bool counts_edges =
      ends[1] == edges || (ends[1] > edges && ends[1] > largest + 1);  // If it was cut short.
  const bool counts_entries =
      !values.empty() && ends[0] == ends[1] && values[0] == static_cast<double>(edges);
  return ends[0] >= largest && (counts_edges || counts_entries);
}

bool has_id_in_both_columns(const GraphFile& file) {
  std::vector<bool> is_source(file.rows);
  for (const std::uint32_t source : file.row_of) is_source[source] = true;
  return std::ranges::any_of(file.column_of, [&](std::uint32_t target) { return is_source[target]; });
}

class EdgeListReader {
 public:
  explicit EdgeListReader(const std::string& path) : table_(path, 2, names_both_ends) {
    if (!table_.next()) throw InputError("{}: holds no edges", path);
    first_line_ = table_.lines().number();
    columns_ = choose_columns(table_);
  }

  GraphFile read() {
    read_rows();
    const ListPreamble preamble(table_);
    preamble.check_counts(table_.lines(), ends_.size() / 2, loops_);
    if (table_.names().empty()) refuse_doubtful_start();
    if (file_.direction == Directedness::Unstated) file_.direction = preamble.direction();
    for (const Table::Line& title : table_.titles()) {
      file_.notes.push_back(
          fmt::format("line {} was skipped as a title: {}", title.number, excerpt(title.text)));
    }
    if (table_.width() > 2 || columns_.source != 0) file_.notes.push_back(describe_columns(table_, columns_));
    set_compacted_edges(file_, ends_, table_.lines().path());
    if ((preamble.bipartite_line() > 0 || names_two_kinds(table_, columns_)) &&
        has_id_in_both_columns(file_)) {
      refuse_shared_ids(preamble.bipartite_line());
    }
    return std::move(file_);
  }

 private:
  void read_rows() {
    // Gephi gives each edge a Type, which is Directed or Undirected.
    const std::size_t type = std::ranges::find(table_.names(), "type") - table_.names().begin();
    std::uint64_t directed = 0;
    std::uint64_t undirected = 0;
    bool has_weights = false;
    do {
      ends_.push_back(table_.whole(columns_.source, "source"));
      ends_.push_back(table_.whole(columns_.target, "target"));
      if (ends_.back() == ends_[ends_.size() - 2]) ++loops_;
      if (columns_.weight) {
        const std::optional<double> weight = columns_.has_attributes
                                                 ? weight_attribute(table_, *columns_.weight)
                                                 : table_.real(*columns_.weight, "weight");
        has_weights |= weight.has_value();
        file_.values.push_back(weight.value_or(1));  // NetworkX's own default.
      }
      if (type < std::min(table_.names().size(), table_.cells().size())) {
        const std::string word = lower_case(table_.cells().text[type]);
        directed += word == "directed" ? 1 : 0;
        undirected += word == "undirected" ? 1 : 0;
      }
    } while (table_.next());
    if (!has_weights) {
      file_.values.clear();
      columns_.weight.reset();
    }
    if (2 * directed == ends_.size()) file_.direction = Directedness::AsStored;
    if (2 * undirected == ends_.size()) file_.direction = Directedness::Undirected;
  }

  void refuse_doubtful_start() const {
    if (!columns_.has_attributes && may_start_with_index(ends_, file_.values)) {
      table_.lines().fail_at(first_line_,
                             "the first column counts the rows, so it may be an index or the source. "
                             "Add a header: index,source,target or source,target,weight");
    }
    if (may_start_with_sizes(ends_, file_.values)) {
      table_.lines().fail_at(first_line_,
                             "may be an edge, or the counts of vertices and edges. Start it with # if "
                             "it is counts; otherwise put a header above it: source,target");
    }
  }

  [[noreturn]] void refuse_shared_ids(std::uint64_t line) const {
    std::uint64_t largest_source = 0;
    for (std::size_t k = 0; k < ends_.size(); k += 2) largest_source = std::max(largest_source, ends_[k]);
    table_.lines().fail_at(line,
                           fmt::format("the graph is bipartite, and its two sets of vertices use the same "
                                       "ids, so they would be merged. Add {} to every id of column {}",
                                       largest_source + 1, columns_.target + 1));
  }

  Table table_;
  ListColumns columns_;
  std::uint64_t first_line_ = 0;
  std::vector<std::uint64_t> ends_;
  std::uint64_t loops_ = 0;
  GraphFile file_{.format = "edges", .direction = Directedness::Unstated};
};

}  // namespace

GraphFile read_edge_list(const std::string& path) { return EdgeListReader(path).read(); }

}  // namespace wsesim
