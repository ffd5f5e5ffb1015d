// A text table of numbers, as people save one. Lines of words before the first row are titles, and the last
// of them may name the columns. Comments and blank rows are skipped anywhere. Words after that are an error.
#pragma once

#include <functional>
#include <span>

#include "kernels/formats/cells.hpp"

namespace wsesim {

using ColumnNames = std::span<const std::string_view>;

// Whether a line has at least `numbers` numbers, in a way that no title has.
bool is_table_row(const Cells& cells, std::size_t numbers);
// ",0,1": what pandas writes for an index and columns that have no names.
bool is_numbered_header(const Cells& cells);

class Table {
 public:
  static constexpr std::size_t kMostTitles = 12;

  struct Line {
    std::uint64_t number = 0;
    std::string text;
  };

  // A row is a line with at least `numbers_in_a_row` numbers. The `known` names tell a header from a title.
  Table(const std::string& path, std::size_t numbers_in_a_row, ColumnNames known = {});
  // The same with a test of a line's names.
  using HeaderTest = std::function<bool(const std::vector<std::string>&)>;
  Table(const std::string& path, std::size_t numbers_in_a_row, const HeaderTest& is_header);

  // Steps to the next row, the first at the first call.
  bool next();
  const Cells& cells() const { return cells_; }
  std::uint64_t whole(std::size_t column, std::string_view what) const {
    return whole_cell(lines_, cells_, column, what);
  }
  double real(std::size_t column, std::string_view what) const {
    return real_cell(lines_, cells_, column, what);
  }
  const LineReader& lines() const { return lines_; }

  // The columns' names, as lower-case letters and digits only. Empty without a header.
  const std::vector<std::string>& names() const { return names_; }
  std::optional<std::size_t> column_named(ColumnNames choices) const;
  std::size_t width() const { return width_; }

  // What came before the first row.
  const std::vector<Line>& comments() const { return comments_; }
  const std::vector<Line>& titles() const { return titles_; }

 private:
  bool is_row(const Cells& cells) const { return is_table_row(cells, numbers_in_a_row_); }
  void start(const HeaderTest& is_header);
  void read_preamble();
  void refuse_doubtful_titles() const;
  void find_header(const HeaderTest& is_header);

  LineReader lines_;
  std::size_t numbers_in_a_row_;
  Cells cells_;
  bool row_waits_ = false;
  bool packed_ = false;
  std::size_t width_ = 0;
  std::string header_line_;
  std::optional<std::uint64_t> last_index_;  // If the first column has no name and is taken for an index.
  std::vector<std::string> names_;
  std::vector<Line> comments_;
  std::vector<Line> titles_;
};

}  // namespace wsesim
