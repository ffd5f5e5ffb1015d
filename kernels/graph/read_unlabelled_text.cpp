// Text that neither a banner nor its name gives a format. Most such files are edge lists, but other tables of
// numbers would read as one too, and wrongly. The shape of the first lines tells them apart.
#include <algorithm>
#include <map>
#include <set>

#include "kernels/formats/row.hpp"
#include "kernels/formats/table.hpp"
#include "kernels/graph/list_columns.hpp"
#include "kernels/graph/readers.hpp"
#include "sim/core/error.hpp"

namespace wsesim {
namespace {

constexpr std::size_t kWidestList = 32;
constexpr std::string_view kIfAList = "If it is an edge list, name its columns source and target";

// A line that is neither blank nor a comment.
struct SurveyedLine {
  std::uint64_t number = 0;
  std::size_t width = 0;
  std::size_t span = 0;           // The same with the empty cells at its end.
  bool is_row = false;            // It could be an edge.
  std::vector<std::string> head;  // Its first few cells.
};

struct Survey {
  std::vector<SurveyedLine> lines;
  std::size_t first_row = 0;  // In `lines`. Their number, if there is no row.
  bool is_whole = false;      // The file has no other lines.
  bool names_ends = false;

  std::span<const SurveyedLine> body() const { return std::span(lines).subspan(first_row); }
};

// No row of a table starts so, but a line of a nested format may have numbers between commas too.
bool is_bracketed(std::string_view first_cell) {
  return first_cell.find_first_of("{[(<") != std::string_view::npos;
}

bool line_names_ends(std::string_view line) {
  constexpr std::size_t kMostNames = 100;
  Cells cells;
  cells.split(line);
  std::vector<std::string> names(std::min(cells.size(), kMostNames));
  for (std::size_t k = 0; k < names.size(); ++k) names[k] = bare_name(cells.text[k]);
  return names_source_and_target(names);
}

Survey survey_of(const std::string& path) {
  constexpr std::size_t kMostLines = 1000;
  constexpr std::size_t kMostBytes = 1 << 20;
  constexpr std::size_t kLeastLines = 8;
  constexpr std::size_t kCellsKept = 5;
  Survey survey;
  LineReader reader(path);
  Cells cells;
  std::size_t bytes = 0;
  while (survey.lines.size() < (bytes < kMostBytes ? kMostLines : kLeastLines)) {
    survey.is_whole = !reader.next();
    if (survey.is_whole) break;
    cells.split(reader.line());
    if (survey.lines.empty() && cells.size() > 1 && is_numbered_header(cells)) continue;
    cells.split_packed(reader.line());
    if (cells.empty()) continue;
    const bool is_table = !is_bracketed(cells.text.front());
    const bool is_row = is_table && is_table_row(cells, 2);
    const bool is_above_rows = survey.body().empty() && !is_row;
    if (is_above_rows && is_table) survey.names_ends |= line_names_ends(reader.line());
    bytes += reader.line().size();
    const std::size_t span =
        cells.separator == ' ' ? cells.size() : std::ranges::count(reader.line(), cells.separator) + 1;
    const auto head = std::span(cells.text).first(std::min(cells.size(), kCellsKept));
    survey.lines.push_back({reader.number(), cells.size(), span, is_row, {head.begin(), head.end()}});
    if (is_above_rows) ++survey.first_row;
  }
  return survey;
}

// Lines of equally many words, among whose first two some word comes again.
bool has_names_as_ids(const Survey& survey) {
  std::set<std::string> seen;
  for (const SurveyedLine& line : survey.lines) {
    if (line.width < 2 || line.width != survey.lines.front().width) return false;
    for (const std::string& word : std::span(line.head).first(2)) {
      if (spells_number(word) || bare_name(word).empty() || is_bracketed(word)) return false;
      seen.insert(word);
    }
  }
  return seen.size() < 2 * survey.lines.size();
}

// A list with a few damaged rows is still a list, and its reader will point at them.
bool is_regular(const Survey& survey) {
  constexpr std::size_t kLinesForEachOddOne = 20;
  const auto rows = survey.body();
  if (rows.empty() || survey.first_row > Table::kMostTitles) return false;
  const auto is_no_title = [](const SurveyedLine& line) { return spells_number(line.head.front()); };
  if (std::ranges::count_if(std::span(survey.lines).first(survey.first_row), is_no_title) > 1) return false;
  // Damage shortens a row or spoils a cell. Longer rows, or more rows than a wide table has columns, are by
  // design.
  const SurveyedLine& first = rows.front();
  const auto is_longer = [&](const SurveyedLine& line) {
    return line.is_row && line.span > first.span && line.width > first.width;
  };
  if (std::ranges::count_if(rows, is_longer) > 1) return false;
  if (first.width > kWidestList && rows.size() > first.width + 1) return false;
  const auto odd = std::ranges::count_if(rows, [&](const SurveyedLine& line) {
    return !line.is_row || (line.width != rows.front().width && line.span != rows.front().span);
  });
  return static_cast<std::size_t>(odd) <= std::max<std::size_t>(1, rows.size() / kLinesForEachOddOne);
}

// "vertices edges" above weighted edges, or "rows columns entries" above plain ones.
bool starts_with_counts(const Survey& survey) {
  const auto rows = survey.body();
  if (rows.size() < 3 || rows[0].width == rows[1].width || rows[0].width > 3) return false;
  const auto is_like_the_second = [&](const SurveyedLine& line) { return line.width == rows[1].width; };
  const std::uint64_t stated = parse_whole(rows[0].head.back()).value_or(0);
  return std::ranges::all_of(rows.subspan(1), is_like_the_second) &&
         (survey.is_whole ? stated == rows.size() - 1 : stated >= rows.size() - 1);
}

// A few weighted edges are square too, so a small matrix must also have a zero diagonal or only zeros and
// ones.
bool is_dense_matrix(const Survey& survey) {
  const auto rows = survey.body();
  const std::size_t width = rows.back().width;
  if (width > kWidestList) return true;
  // A header of numbers adds a row, and an index a column.
  const std::size_t side = std::min(width, rows.size());
  if (!survey.is_whole || side < 3 || std::max(width, rows.size()) > side + 1) return false;
  if (width > 4 && side > 4) return true;
  bool is_binary = true;
  bool is_hollow = true;
  for (std::size_t row = 0; row < side; ++row) {
    const std::vector<std::string>& cells = rows.last(side)[row].head;
    if (cells.size() < side) return false;
    for (std::size_t column = 0; column < side; ++column) {
      const std::optional<double> value = parse_real(cells[cells.size() - side + column]);
      is_binary &= value == 0.0 || value == 1.0;
      is_hollow &= row != column || value == 0.0;
    }
  }
  return is_binary || is_hollow;
}

// A third row would be the weights, or a header of numbers.
bool is_transposed_list(const Survey& survey) {
  const auto rows = survey.body();
  const std::size_t width = rows.back().width;
  const bool has_ids = std::ranges::all_of(
      rows.front().head, [](const std::string& cell) { return parse_whole(cell).has_value(); });
  return survey.is_whole && has_ids && ((rows.size() == 2 && width >= 4) || (rows.size() == 3 && width >= 6));
}

// A METIS file's counts and symmetry are so strict that no other file passes them by chance.
std::optional<GraphFile> try_metis(const std::string& path) {
  try {
    GraphFile file = read_metis(path);
    if (file.entries() > 0) return file;
  } catch (const InputError&) {
    return std::nullopt;
  }
  return std::nullopt;
}

void refuse_other_shapes(const std::string& path, const Survey& survey) {
  if (survey.body().empty() && has_names_as_ids(survey)) {
    throw InputError("{}: has names in place of ids, such as {}. Number the vertices", path,
                     excerpt(survey.lines.back().head.front()));
  }
  if (starts_with_counts(survey)) {
    throw InputError("{}:{}: seems to hold the counts of vertices and edges. If so, start it with #", path,
                     survey.body().front().number);
  }
  if (!is_regular(survey)) refuse_foreign_file(path);
  if (is_transposed_list(survey)) {
    throw InputError(
        "{}: seems to be an edge_index, with the sources and the targets as two rows. Save its "
        "transpose, or save it as .npy. {}",
        path, kIfAList);
  }
  if (is_dense_matrix(survey)) {
    throw InputError(
        "{}: seems to be a dense adjacency matrix. Save it with scipy.io.mmwrite or "
        "scipy.sparse.save_npz. {}",
        path, kIfAList);
  }
}

}  // namespace

GraphFile read_unlabelled_text(const std::string& path) {
  const Survey survey = survey_of(path);
  if (std::optional<GraphFile> metis = try_metis(path)) {
    const auto is_as_wide = [&](const SurveyedLine& line) {
      return line.width == survey.lines.front().width;
    };
    if (std::ranges::all_of(survey.lines, is_as_wide)) {
      throw InputError(
          "{}: reads both as a METIS file, whose first line holds counts, and as an edge list. "
          "Give its format as metis or edges",
          path);
    }
    metis->format = "metis";
    return std::move(*metis);
  }
  // A header that names the ends settles the format, whatever is wrong below it.
  const bool is_empty = survey.lines.empty();
  if (!is_empty && !survey.names_ends) refuse_other_shapes(path, survey);
  return read_edge_list(path);
}

}  // namespace wsesim
