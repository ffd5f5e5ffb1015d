// Tables of measured cycles: those that ship, and the user's own. Unknown columns are ignored.
#pragma once

#include <string>
#include <vector>

#include "kernels/formats/row.hpp"
#include "sim/core/embedded_file.hpp"

namespace wsesim::validation {

std::vector<Row> read_table(const std::string& path);
std::vector<Row> read_table(const EmbeddedFile& file);

// The rows of all `paths` in order or, if there is none, of the tables in validation/tables/.
std::vector<Row> read_tables(const std::vector<std::string>& paths = {});

}  // namespace wsesim::validation
