// One line of a table of numbers: how it splits into cells, and what numbers they spell.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/formats/input_file.hpp"

namespace wsesim {

struct Cells {
  char separator = ' ';                // One of ",;|\t", or ' ' for runs of blanks.
  std::vector<std::string_view> text;  // Without quotes or padding. Empty cells at the end are dropped.

  // Finds the line's separator, and splits it. A comment (#, % or //) has no cells.
  void split(std::string_view line);
  // The same with a separator that is known, as from a header.
  void split(std::string_view line, char known);
  // The same where columns have no names, so that empty cells mean nothing and a tab is just a blank.
  void split_packed(std::string_view line);

  std::size_t size() const { return text.size(); }
  bool empty() const { return text.empty(); }
};

// These read 7, +7, 7.0 and 7.0e+00. A real may have a decimal comma or a Fortran exponent, and is finite.
std::optional<std::uint64_t> parse_whole(std::string_view text);
std::optional<double> parse_real(std::string_view text);
bool spells_number(std::string_view text);  // Even nan or inf.

// Cell `column` of the present line of `lines`. If it is missing or wrong, they fail naming it as `what`.
std::uint64_t whole_cell(const LineReader& lines, const Cells& cells, std::size_t column,
                         std::string_view what);
double real_cell(const LineReader& lines, const Cells& cells, std::size_t column, std::string_view what);

// The start of `text` in quotes, safe to print.
std::string excerpt(std::string_view text);

}  // namespace wsesim
