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

// One JSON document. Dots nest, and a part that is a number indexes a list: "cases.0.error". An `indent` of
// -1 gives one line.
std::string to_json(const std::vector<Figure>& figures, int indent = 2);
// A JSON map from each figure's key to one of its texts, such as &Figure::unit. Empty texts are left out.
std::string to_json_map(const std::vector<Figure>& figures, std::string Figure::* text);

}  // namespace wsesim
