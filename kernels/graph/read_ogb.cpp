// The raw folder of an Open Graph Benchmark data set. edge.csv lists the edges of all its graphs, each
// counting its vertices from 0, and num-node-list.csv and num-edge-list.csv give their sizes. The largest
// data sets have the same three as arrays in data.npz. The graphs become one disjoint union.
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

fs::path raw_folder(const std::string& path) {
  if (!is_folder(path)) return fs::absolute(path).parent_path();
  return is_folder(fs::path(path) / "raw") ? fs::path(path) / "raw" : fs::path(path);
}

// `next_edge(count)` gives the ends of the next edge, in a graph of `count` vertices.
GraphFile disjoint_union(const std::string& path, const std::vector<std::uint64_t>& vertices,
                         const std::vector<std::uint64_t>& edges, const auto& next_edge) {
  if (vertices.size() != edges.size()) {
    throw InputError("{}: it counts the vertices of {} graphs, but the edges of {}", path, vertices.size(),
                     edges.size());
  }
  GraphFile file{.is_edge_list = true};
  for (std::size_t graph = 0; graph < vertices.size(); ++graph) {
    check_graph_limits(path, file.rows + vertices[graph], file.entries() + edges[graph]);
    for (std::uint64_t edge = 0; edge < edges[graph]; ++edge) {
      const auto [source, target] = next_edge(vertices[graph]);
      file.add(file.rows + static_cast<std::uint32_t>(source),
               file.rows + static_cast<std::uint32_t>(target));
    }
    file.rows += static_cast<std::uint32_t>(vertices[graph]);
  }
  file.columns = file.rows;
  if (vertices.size() > 1)
    file.notes.push_back(fmt::format("the disjoint union of {} graphs", vertices.size()));
  return file;
}

}  // namespace

bool looks_like_ogb(const FileLook& look) {
  const fs::path path = look.path;
  const auto has = [&](const char* name) { return !find_part(raw_folder(look.path), name).empty(); };
  if (is_folder(path)) return has("edge.csv") || has("num-node-list.csv") || has("data.npz");
  return (path.filename() == "edge.csv" || path.filename() == "edge.csv.gz") && has("num-node-list.csv");
}

// OGB's loader adds no inverse edges to these.
GraphFile read_binary_ogb(const std::string& path) {
  const NpzFile archive(path);
  const auto counts = [&](const char* name) {
    const NpyArray array = archive.read(name);
    std::vector<std::uint64_t> values(array.size());
    for (std::uint64_t k = 0; k < array.size(); ++k) values[k] = array.whole(k);
    return values;
  };
  const NpyArray ends = archive.read("edge_index");
  if (ends.shape().size() != 2 || ends.shape()[0] != 2) {
    throw InputError("{}: its shape is {}, not (2, edges)", ends.name(), ends.shape_text());
  }
  const std::uint64_t edges = ends.shape()[1];
  std::uint64_t next = 0;
  GraphFile file =
      disjoint_union(path, counts("num_nodes_list"), counts("num_edges_list"), [&](std::uint64_t vertices) {
        if (next == edges) throw InputError("{}: has fewer edges than num_edges_list states", ends.name());
        const std::pair edge{ends.whole(next), ends.whole(edges + next)};
        if (std::max(edge.first, edge.second) >= vertices) {
          throw InputError("{}: edge {} leaves its graph of {} vertices", ends.name(), next, vertices);
        }
        ++next;
        return edge;
      });
  if (next < edges) throw InputError("{}: has more edges than num_edges_list states", ends.name());
  return file;
}

GraphFile read_ogb(const std::string& path) {
  const fs::path folder = raw_folder(path);
  const std::string binary = is_folder(path) ? find_part(folder, "data.npz") : path;
  if (binary.ends_with(".npz")) return read_binary_ogb(binary);
  Table table(is_folder(path) ? part(folder, "edge.csv") : path, 2);
  const auto vertex = [&](std::size_t column, std::string_view what, std::uint64_t vertices) {
    const std::uint64_t id = table.whole(column, what);
    if (id >= vertices) {
      table.lines().fail(
          fmt::format("the {} is {}, but num-node-list gives this graph {} vertices", what, id, vertices));
    }
    return id;
  };
  const std::vector<std::uint64_t> vertex_counts = read_counts(part(folder, "num-node-list.csv"));
  const std::vector<std::uint64_t> edge_counts = read_counts(part(folder, "num-edge-list.csv"));
  GraphFile file = disjoint_union(path, vertex_counts, edge_counts, [&](std::uint64_t vertices) {
    if (!table.next()) table.lines().fail("truncated: it has fewer edges than num-edge-list states");
    if (table.width() != 2) table.lines().fail("expected two columns, the source and the target");
    return std::pair{vertex(0, "source", vertices), vertex(1, "target", vertices)};
  });
  if (table.next()) table.lines().fail("goes on after the edges that num-edge-list states");
  file.direction = ogb_direction(folder.string(), file);
  return file;
}

}  // namespace wsesim
