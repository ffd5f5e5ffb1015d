#include "kernels/graph/graph_file.hpp"

#include "sim/core/error.hpp"

namespace wsesim {

std::vector<std::string> graph_format_names() { return {}; }

GraphFile read_graph_file(const std::string& path, const std::string& /*format*/) {
  throw InputError("{}: this version reads no graph files", path);
}

}  // namespace wsesim
