// A run in words, for people.
#pragma once

#include <string>
#include <vector>

#include "sim/run/run.hpp"

namespace wsesim {

// For a run that has been loaded: what `wsesim check` prints.
std::vector<SummaryLine> check_summary(const Run& run);
// For one that has been simulated.
std::vector<SummaryLine> run_summary(const Run& run);

// Two columns, with long lines wrapped.
std::string to_text(const std::vector<SummaryLine>& lines);

// Three digits and an SI prefix: "12.3 us", "875 MHz".
std::string with_prefix(double value, std::string_view unit);

}  // namespace wsesim
