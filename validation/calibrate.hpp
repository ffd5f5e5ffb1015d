// Fits the few costs of a preset that nobody has published, to the `fit` rows alone.
#pragma once

#include <string>
#include <vector>

#include "validation/cases.hpp"
#include "validation/least_squares.hpp"

namespace wsesim::validation {

struct FittedValue {
  std::string key;  // Under `machine`.
  Unknown range;
  double value = 0;
};

struct Calibration {
  std::string preset;
  std::vector<FittedValue> values;
  std::vector<Outcome> outcomes;  // Of the rows that were fitted to, with these values.
};

// The replay rows with the role `fit` on that preset, but for spmm_tile's unexplained `offset` rows.
std::vector<Case> rows_to_fit(std::vector<Case> cases, const std::string& preset);

// The search starts from fixed values, so what the preset holds for the fitted keys makes no difference.
Calibration calibrate(const std::vector<Case>& cases, const std::string& preset);

// The text of the preset's file, with the fitted lines rewritten and marked as such.
std::string with_fitted_values(std::string preset_text, const Calibration& calibration);

}  // namespace wsesim::validation
