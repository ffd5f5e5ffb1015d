#include "validation/table.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "kernels/formats/cells.hpp"
#include "sim/core/error.hpp"

namespace wsesim {
std::vector<EmbeddedFile> embedded_tables();
}

namespace wsesim::validation {

namespace {

class TableParser {
 public:
  TableParser(std::string file, std::string folder) : place_{std::move(file), 0, std::move(folder)} {}

  void add(std::string_view line) {
    ++place_.line;
    Cells cells;
    cells.split(line);
    if (cells.empty()) return;
    std::vector<std::string> names(cells.size());
    std::ranges::transform(cells.text, names.begin(), bare_name);
    if (is_header(names)) {
      set_header(std::move(names), cells.separator);
    } else if (!columns_.empty()) {
      cells.split(line, separator_);  // A note may hold any other separator.
      add_row(cells);
    }
  }

  std::vector<Row> finish() {
    if (columns_.empty()) {
      throw InputError(
          "{}: no header line names the columns replay (or config) and measured_cycles (or sim_stats)",
          place_.file);
    }
    if (rows_.empty()) throw InputError("{}: it has a header but no rows", place_.file);
    return std::move(rows_);
  }

 private:
  static bool is_header(const std::vector<std::string>& names) {
    const auto names_one_of = [&](const std::array<std::string, 2>& wanted) {
      return std::ranges::find_first_of(names, wanted) != names.end();
    };
    return names_one_of({"replay", "config"}) && names_one_of({"measuredcycles", "simstats"});
  }

  // A later header takes over, so that tables can be joined end to end.
  void set_header(std::vector<std::string> names, char separator) {
    for (const std::string& name : names) {
      if (!name.empty() && std::ranges::count(names, name) > 1) {
        throw InputError("{}: two columns are named {}", place_.where(), excerpt(name));
      }
    }
    columns_ = std::move(names);
    separator_ = separator;
  }

  void add_row(const Cells& cells) {
    if (cells.size() > columns_.size()) {
      throw InputError(
          "{}: it has {} cells, but the header has {}. Write numbers without separators of thousands",
          place_.where(), cells.size(), columns_.size());
    }
    Row& row = rows_.emplace_back(place_);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      if (!cells.text[i].empty()) row.cells[columns_[i]] = cells.text[i];
    }
  }

  Row place_;
  std::vector<std::string> columns_;
  char separator_ = ',';
  std::vector<Row> rows_;
};

}  // namespace

std::vector<Row> read_table(const std::string& path) {
  TableParser parser(path, std::filesystem::path(path).parent_path());
  for (LineReader lines(path); lines.next();) parser.add(lines.line());
  return parser.finish();
}

std::vector<Row> read_table(const EmbeddedFile& file) {
  TableParser parser(std::string(file.name) + ".csv", "");
  std::istringstream lines{std::string(file.text)};
  for (std::string line; std::getline(lines, line);) parser.add(line);
  return parser.finish();
}

std::vector<Row> read_tables(const std::vector<std::string>& paths) {
  std::vector<Row> rows;
  const auto append = [&](const auto& sources) {
    for (const auto& source : sources) std::ranges::move(read_table(source), std::back_inserter(rows));
  };
  if (paths.empty()) append(embedded_tables());
  append(paths);
  return rows;
}

}  // namespace wsesim::validation
