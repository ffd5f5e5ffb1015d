// validation/recorded.csv holds the outcome of each row that ships, and is built into the binary so that a
// run can state its error. A test keeps it current.
#pragma once

#include <string>
#include <vector>

#include "validation/cases.hpp"

namespace wsesim::validation {

std::string to_record(const std::vector<Outcome>& outcomes);
std::vector<Outcome> recorded_outcomes();

}  // namespace wsesim::validation
