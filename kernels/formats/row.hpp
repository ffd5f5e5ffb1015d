// One row of a table with named columns. Every failure is an InputError that names its file, line and column.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "sim/core/parameters.hpp"

namespace wsesim {

// A name without its case, spaces and punctuation, so that "Measured cycles" is measured_cycles.
std::string bare_name(std::string_view name);

struct Row {
  std::string file;
  int line = 0;
  std::string folder;                                     // What a path in a cell is relative to.
  std::map<std::string, std::string, std::less<>> cells;  // By the bare name of their column. None is empty.

  bool has(std::string_view column) const { return cells.contains(bare_name(column)); }
  const std::string& text(std::string_view column) const;
  std::string text_or_empty(std::string_view column) const { return has(column) ? text(column) : ""; }
  std::string path(std::string_view column) const;
  double amount(std::string_view column) const;  // A number from 0 up.
  std::int64_t count(std::string_view column, Range<std::int64_t> range) const;
  int integer(std::string_view column, Range<int> range) const {
    return static_cast<int>(count(column, {range.least, range.most}));
  }
  // A cell that lists several, with blanks between them.
  std::vector<int> integers(std::string_view column, Range<int> range) const;
  // The one of `names` that the cell spells.
  std::string choice(std::string_view column, const std::vector<std::string>& names) const;

  std::string where() const;
  [[noreturn]] void refuse(std::string_view column, std::string_view reason) const;
};

}  // namespace wsesim
