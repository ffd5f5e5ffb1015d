// Writing a placement as CSV. The vertices go by the ids of the graph's own file.
#include <fmt/core.h>

#include "kernels/placement/placement.hpp"
#include "sim/run/output/file_kinds.hpp"

namespace wsesim {

void export_placement(const std::string& path, const Graph& graph, const Placement& placement) {
  std::string text = "vertex,x,y\n";
  for (std::uint32_t vertex = 0; vertex < graph.vertices; ++vertex) {
    const Coord at = placement.at(vertex);
    text += fmt::format("{},{},{}\n", graph.original_id(vertex), at.x, at.y);
  }
  write_file(path, placement_kind(), text);
}

}  // namespace wsesim
