// The raw folder of an Open Graph Benchmark data set. edge.csv lists the edges of all its graphs, each
// counting its vertices from 0, and num-node-list.csv and num-edge-list.csv give their sizes. They become one
// disjoint union.
#include <filesystem>

#include "kernels/formats/table.hpp"
#include "kernels/graph/limits.hpp"
#include "kernels/graph/readers.hpp"
#include "sim/core/error.hpp"

namespace wsesim {
namespace {

namespace fs = std::filesystem;

// The path of `name` in `folder`, gzipped or not. Empty if there is neither.
std::string find_part(const fs::path& folder, const std::string& name) {
  std::error_code ignored;
  for (const fs::path& path : {folder / (name + ".gz"), folder / name}) {
    if (fs::exists(path, ignored)) return path.string();
  }
  return "";
}

std::string part(const fs::path& folder, const std::string& name) {
  std::string path = find_part(folder, name);
  if (path.empty()) {
    throw InputError(
        "{}: has no {}[.gz], so it is not the raw folder of an OGB data set with one type of edge",
        folder.string(), name);
  }
  return path;
}

std::vector<std::uint64_t> read_counts(const std::string& path) {
  Table table(path, 1);
  std::vector<std::uint64_t> counts;
  while (table.next()) {
    if (table.width() != 1) table.lines().fail("expected one count a line");
    counts.push_back(table.whole(0, "count"));
  }
  return counts;
}

bool is_folder(const fs::path& path) {
  std::error_code ignored;
  return fs::is_directory(path, ignored);
}

}  // namespace

bool looks_like_ogb(const FileLook& look) {
  const fs::path path = look.path;
  const bool is_edges = path.filename() == "edge.csv" || path.filename() == "edge.csv.gz";
  return is_folder(path) || (is_edges && !find_part(path.parent_path(), "num-node-list.csv").empty());
}

GraphFile read_ogb(const std::string& path) {
  fs::path folder = is_folder(path) ? fs::path(path) : fs::path(path).parent_path();
  if (is_folder(path) && is_folder(folder / "raw")) folder /= "raw";
  Table table(is_folder(path) ? part(folder, "edge.csv") : path, 2);
  const std::vector<std::uint64_t> vertices = read_counts(part(folder, "num-node-list.csv"));
  const std::vector<std::uint64_t> edges = read_counts(part(folder, "num-edge-list.csv"));
  if (vertices.size() != edges.size()) {
    throw InputError("{}: num-node-list has {} graphs, but num-edge-list has {}", path, vertices.size(),
                     edges.size());
  }

  GraphFile file{.is_edge_list = true};
  for (std::size_t graph = 0; graph < vertices.size(); ++graph) {
    check_graph_limits(path, file.rows + vertices[graph], file.entries() + edges[graph]);
    const auto vertex = [&](std::size_t column, std::string_view what) {
      const std::uint64_t id = table.whole(column, what);
      if (id >= vertices[graph]) {
        table.lines().fail(fmt::format("the {} is {}, but num-node-list gives this graph {} vertices", what,
                                       id, vertices[graph]));
      }
      return file.rows + static_cast<std::uint32_t>(id);
    };
    for (std::uint64_t edge = 0; edge < edges[graph]; ++edge) {
      if (!table.next()) table.lines().fail("truncated: it has fewer edges than num-edge-list states");
      if (table.width() != 2) table.lines().fail("expected two columns, the source and the target");
      file.add(vertex(0, "source"), vertex(1, "target"));
    }
    file.rows += static_cast<std::uint32_t>(vertices[graph]);
  }
  if (table.next()) table.lines().fail("goes on after the edges that num-edge-list states");
  file.columns = file.rows;
  if (vertices.size() > 1)
    file.notes.push_back(fmt::format("the disjoint union of {} graphs", vertices.size()));
  return file;
}

}  // namespace wsesim
