// A run as named values: the JSON, the attributes of the HDF5 file and the columns of a sweep's table.
#pragma once

#include <string>
#include <vector>

#include "sim/run/run.hpp"

namespace wsesim {

// For a run that has been loaded: what `wsesim check` prints.
std::vector<Figure> check_figures(const Run& run);
// For one that has been simulated.
std::vector<Figure> run_figures(const Run& run);

// One JSON document. Dots nest, and a part that is a number indexes a list: "cases.0.error".
std::string to_json(const std::vector<Figure>& figures);

}  // namespace wsesim
