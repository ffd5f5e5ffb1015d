// Small graph files, made in memory, and a way to see what was read from them.
#pragma once

#include <string>
#include <vector>

#include "kernels/graph/graph.hpp"
#include "kernels/graph/graph_file.hpp"

namespace wsesim::testing {

std::string gzipped(const std::string& bytes);
// A zip archive of files, given by name and bytes.
std::string zipped(const std::vector<std::pair<std::string, std::string>>& members);

// A 2 x 3 matrix as scipy.sparse.save_npz lays it out: indptr and indices, or row and col, and then data.
std::string scipy_bytes(const std::string& layout, const std::vector<int>& first,
                        const std::vector<int>& second, const std::vector<double>& data);

// "0,1=5 1,0=7": rows and columns in stored order, with the values if there are any.
std::string entries_text(const GraphFile& file);
std::string entries_text(const Graph& graph);

}  // namespace wsesim::testing
