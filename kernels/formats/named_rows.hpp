// A table of text whose columns go by name, in any order and letter case. The header is the first line that
// names the required columns, and what lies above it is a title. A later header takes over, so that tables
// can be joined end to end. Comments and empty rows are skipped.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kernels/formats/row.hpp"

namespace wsesim {

// Each is a column that the header must have, under any one of these names.
using RequiredColumns = std::vector<std::vector<std::string>>;

// A table with no header, or no row, is an InputError.
std::vector<Row> read_rows(const std::string& path, const RequiredColumns& required);
std::vector<Row> parse_rows(std::string_view text, const std::string& name, const RequiredColumns& required);

}  // namespace wsesim
