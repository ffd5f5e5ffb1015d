// Gauss-Newton within bounds, for a few unknowns and a model that is slow to evaluate but nearly linear.
#pragma once

#include <functional>
#include <vector>

namespace wsesim::validation {

struct Unknown {
  double least = 0;
  double most = 0;
  double start = 0;    // Also where it stays if the residuals do not depend on it.
  bool whole = false;  // Otherwise it is found to a hundredth.
};

using Residuals = std::function<std::vector<double>(const std::vector<double>& values)>;

// The values that make the sum of the squared residuals least. The same input always gives the same answer.
std::vector<double> least_squares(const std::vector<Unknown>& unknowns, const Residuals& residuals);

}  // namespace wsesim::validation
