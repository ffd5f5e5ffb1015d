// Matrix Market: a banner, a line of sizes, and then either entries counted from 1 or, for an array, every
// value column by column. Symmetric and skew-symmetric files store one triangle.
#include <algorithm>

#include "kernels/formats/cells.hpp"
#include "kernels/graph/limits.hpp"
#include "kernels/graph/readers.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

constexpr std::string_view kBanner = "%matrixmarket";

class MatrixMarketReader {
 public:
  explicit MatrixMarketReader(const std::string& path) : lines_(path) {}

  GraphFile read() {
    read_banner();
    read_sizes();
    file_.is_dense ? read_array() : read_coordinates();
    if (next_row()) {
      lines_.fail(fmt::format("goes on after the {} entries that line {} states", stated_, size_line_));
    }
    return std::move(file_);
  }

 private:
  enum class Symmetry { General, Symmetric, Skew };

  void read_banner() {
    std::string banner;
    while (banner.find(kBanner) == std::string::npos) {
      if (!lines_.next()) {
        lines_.fail_at(0,
                       "has no %%MatrixMarket banner. If it is a plain edge list, give its format as edges");
      }
      banner = lower_case(lines_.line());
    }
    std::ranges::replace_if(
        banner, [](char letter) { return letter == '"' || letter == ',' || letter == ';'; }, ' ');
    cells_.split_packed(std::string_view(banner).substr(banner.find(kBanner) + kBanner.size()));
    choice(0, {"matrix"});
    file_.is_dense = choice(1, {"coordinate", "array"}) == "array";
    has_values_ = choice(2, {"real", "double", "integer", "unsigned-integer", "pattern"}) != "pattern";
    const std::string symmetry = choice(3, {"general", "symmetric", "hermitian", "skew-symmetric"});
    if (symmetry != "general")
      symmetry_ = symmetry == "skew-symmetric" ? Symmetry::Skew : Symmetry::Symmetric;
    if (!has_values_ && (file_.is_dense || symmetry_ == Symmetry::Skew)) {
      lines_.fail("a pattern can be neither an array nor skew-symmetric");
    }
  }

  std::string choice(std::size_t word, const std::vector<std::string>& valid) const {
    const std::string given(word < cells_.size() ? cells_.text[word] : "");
    if (std::ranges::count(valid, given) == 0) {
      lines_.fail(fmt::format("the banner has {} where it needs one of: {}", excerpt(given), join(valid)));
    }
    return given;
  }

  void read_sizes() {
    if (!next_row()) lines_.fail("ends before its line of sizes");
    size_line_ = lines_.number();
    const std::uint64_t rows = whole_cell(lines_, cells_, 0, "number of rows");
    const std::uint64_t columns = whole_cell(lines_, cells_, 1, "number of columns");
    expect_cells(file_.is_dense ? 2 : 3);
    if (symmetry_ != Symmetry::General && rows != columns) lines_.fail("a symmetric matrix must be square");
    file_.rows = static_cast<std::uint32_t>(rows);
    file_.columns = static_cast<std::uint32_t>(columns);
    if (!file_.is_dense) {
      stated_ = whole_cell(lines_, cells_, 2, "number of entries");
    } else if (symmetry_ == Symmetry::General) {
      stated_ = rows * columns;
    } else {
      stated_ = rows * (rows + 1) / 2 - (symmetry_ == Symmetry::Skew ? rows : 0);
    }
    check_graph_limits(lines_.place(), std::max(rows, columns), stated_);
  }

  void read_coordinates() {
    bool below = false;
    bool above = false;
    while (seen_ < stated_) {
      next_entry(has_values_ ? 3 : 2);
      const std::uint32_t row = index(0, "row", file_.rows);
      const std::uint32_t column = index(1, "column", file_.columns);
      const double value = has_values_ ? real_cell(lines_, cells_, 2, "value") : 1;
      below |= row > column;
      above |= row < column;
      if (symmetry_ != Symmetry::General && below && above) {
        lines_.fail(
            "a symmetric file stores one triangle, but this entry is in the other. If both are "
            "listed, the banner should say general");
      }
      if (symmetry_ == Symmetry::Skew && row == column && value != 0) {
        lines_.fail("a skew-symmetric matrix has only zeros on its diagonal");
      }
      store(row, column, value);
    }
  }

  void read_array() {
    for (std::uint32_t column = 0; column < file_.columns && file_.rows > 0; ++column) {
      std::uint32_t row = symmetry_ == Symmetry::General ? 0 : column;
      if (symmetry_ == Symmetry::Skew) store(row++, column, 0);
      for (; row < file_.rows; ++row) {
        next_entry(1);
        store(row, column, real_cell(lines_, cells_, 0, "value"));
      }
    }
  }

  bool next_row() {
    while (lines_.next()) {
      cells_.split_packed(lines_.line());
      if (!cells_.empty()) return true;
    }
    return false;
  }

  void next_entry(std::size_t cells) {
    if (!next_row()) {
      lines_.fail(fmt::format("truncated: it ends after {} of the {} entries that line {} states", seen_,
                              stated_, size_line_));
    }
    expect_cells(cells);
    ++seen_;
  }

  void expect_cells(std::size_t count) const {
    if (cells_.size() == count) return;
    lines_.fail(fmt::format("{} has {} columns, but the banner calls for {}", excerpt(lines_.line()),
                            cells_.size(), count));
  }

  std::uint32_t index(std::size_t cell, std::string_view what, std::uint32_t most) const {
    const std::uint64_t value = whole_cell(lines_, cells_, cell, what);
    if (value < 1 || value > most) {
      lines_.fail(
          fmt::format("{} {} is outside 1 to {}, the size on line {}", what, value, most, size_line_));
    }
    return static_cast<std::uint32_t>(value - 1);
  }

  void store(std::uint32_t row, std::uint32_t column, double value) {
    file_.add(row, column);
    if (has_values_) file_.values.push_back(value);
    if (symmetry_ == Symmetry::General || row == column) return;
    file_.add(column, row);
    if (has_values_) file_.values.push_back(symmetry_ == Symmetry::Skew ? -value : value);
  }

  LineReader lines_;
  Cells cells_;
  GraphFile file_;
  bool has_values_ = true;
  Symmetry symmetry_ = Symmetry::General;
  std::uint64_t size_line_ = 0;
  std::uint64_t stated_ = 0;
  std::uint64_t seen_ = 0;
};

}  // namespace

bool looks_like_matrix_market(const FileLook& look) {
  // In a tar archive, NULs come before the banner.
  const bool has_banner = lower_case(look.start).find(kBanner) < look.start.find('\0');
  return has_banner || (look.extension == ".mtx" && look.starts_with_numbers);
}

GraphFile read_matrix_market(const std::string& path) { return MatrixMarketReader(path).read(); }

}  // namespace wsesim
