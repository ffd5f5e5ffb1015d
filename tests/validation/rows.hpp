#pragma once

#include <doctest/doctest.h>

#include "validation/cases.hpp"
#include "validation/table.hpp"

namespace wsesim::validation {

inline std::vector<Case> cases_of(std::string_view table) {
  return read_cases(read_table(EmbeddedFile{"mine", table}));
}

// A row of a replay on a machine, with its own columns and their values.
inline Case case_of(const std::string& replay_and_machine, const std::string& columns,
                    const std::string& values) {
  return cases_of("replay,machine,measured_cycles," + columns + "\n" + replay_and_machine + ",1000," + values)
      .front();
}

}  // namespace wsesim::validation
