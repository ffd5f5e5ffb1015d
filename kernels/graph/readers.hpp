// The graph formats. A new one is a file with two functions, declared here and listed in graph_file.cpp.
#pragma once

#include <string_view>

#include "kernels/graph/graph.hpp"
#include "kernels/graph/graph_file.hpp"

namespace wsesim {

// What a format is recognised by.
struct FileLook {
  std::string path;
  std::string extension;  // In lower case and without .gz, such as ".mtx".
  std::string start;      // The first bytes, after gunzipping. Empty for a folder.
};

bool looks_like_ogb(const FileLook& look);
GraphFile read_ogb(const std::string& path);

bool looks_like_edge_index(const FileLook& look);
GraphFile read_edge_index(const std::string& path);

bool looks_like_scipy(const FileLook& look);
GraphFile read_scipy(const std::string& path);

bool looks_like_matrix_market(const FileLook& look);
GraphFile read_matrix_market(const std::string& path);

bool looks_like_metis(const FileLook& look);
GraphFile read_metis(const std::string& path);

GraphFile read_edge_list(const std::string& path);  // Whatever is none of the above.

// Makes `file` the edge list whose ends are source, target, source, target..., its ids compacted in ascending
// order.
void set_compacted_edges(GraphFile& file, const std::vector<std::uint64_t>& ends, const std::string& path);

}  // namespace wsesim
