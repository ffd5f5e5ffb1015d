// Tables of measurements. The header is the first line that names a column of the measured cycles or of the
// replay; what lies above it is a title. Comments and empty rows are skipped, and unknown columns are
// ignored.
#pragma once

#include <string>
#include <vector>

#include "sim/core/embedded_file.hpp"
#include "validation/replays/row.hpp"

namespace wsesim::validation {

std::vector<Row> read_table(const std::string& path);
std::vector<Row> read_table(const EmbeddedFile& file);

// The rows of all `paths` in order or, if there is none, of the tables in validation/tables/.
std::vector<Row> read_tables(const std::vector<std::string>& paths = {});

}  // namespace wsesim::validation
