// METIS: a header "vertices edges [fmt [ncon]]", and then one line a vertex that lists its neighbours from 1,
// so a blank line is an isolated vertex. The three digits of fmt announce vertex sizes, vertex weights and
// edge weights.
#include "kernels/formats/cells.hpp"
#include "kernels/graph/csr.hpp"
#include "kernels/graph/limits.hpp"
#include "kernels/graph/readers.hpp"
#include "sim/core/error.hpp"

namespace wsesim {
namespace {

struct Header {
  std::uint64_t line = 0;
  std::uint32_t vertices = 0;
  std::uint64_t edges = 0;
  std::uint64_t vertex_cells = 0;  // Sizes and weights before a vertex's neighbours. They are ignored.
  bool edge_weights = false;
};

Header read_header(LineReader& lines) {
  Cells cells;
  while (cells.empty()) {
    if (!lines.next()) lines.fail("has no METIS header");
    cells.split_packed(lines.line());
  }
  const std::uint64_t vertices = whole_cell(lines, cells, 0, "number of vertices");
  const std::uint64_t edges = whole_cell(lines, cells, 1, "number of edges");
  const std::uint64_t digits = cells.size() > 2 ? whole_cell(lines, cells, 2, "fmt") : 0;
  const std::uint64_t constraints = cells.size() > 3 ? whole_cell(lines, cells, 3, "ncon") : 1;
  if (cells.size() > 4 || digits > 111 || digits / 10 % 10 > 1 || digits % 10 > 1) {
    lines.fail(fmt::format("{} is not a METIS header: vertices edges [fmt [ncon]]", excerpt(lines.line())));
  }
  check_graph_limits(lines.place(), vertices, edges);
  return {.line = lines.number(),
          .vertices = static_cast<std::uint32_t>(vertices),
          .edges = edges,
          .vertex_cells = digits / 100 + digits / 10 % 10 * std::max<std::uint64_t>(constraints, 1),
          .edge_weights = digits % 10 == 1};
}

void read_neighbors(const LineReader& lines, const Cells& cells, const Header& header, std::uint32_t vertex,
                    GraphFile& file) {
  if (cells.size() < header.vertex_cells) lines.fail("lacks the vertex weights that the header announces");
  for (std::size_t cell = header.vertex_cells; cell < cells.size(); ++cell) {
    const std::uint64_t neighbor = whole_cell(lines, cells, cell, "neighbour");
    if (neighbor < 1 || neighbor > header.vertices) {
      lines.fail(
          fmt::format("neighbour {} is outside 1 to {}. If this is an edge list, give its format as edges",
                      neighbor, header.vertices));
    }
    file.add(vertex, static_cast<std::uint32_t>(neighbor - 1));
    if (header.edge_weights) file.values.push_back(real_cell(lines, cells, ++cell, "edge weight"));
  }
}

// A line that was added or lost shifts every vertex after it, which this shows.
void check_symmetry(const LineReader& lines, const GraphFile& file,
                    const std::vector<std::uint64_t>& line_of) {
  const Graph graph = graph_from_entries(file.rows, file.row_of, file.column_of);
  for (std::uint64_t k = 0; k < file.entries(); ++k) {
    const std::uint32_t vertex = file.row_of[k];
    const std::uint32_t neighbor = file.column_of[k];
    if (has_entry(graph, neighbor, vertex)) continue;
    lines.fail_at(line_of[vertex], fmt::format("vertex {0} lists {1}, but {1} (line {2}) does not list {0}",
                                               vertex + 1, neighbor + 1, line_of[neighbor]));
  }
}

}  // namespace

bool looks_like_metis(const FileLook& look) {
  return look.starts_with_numbers && (look.extension == ".graph" || look.extension == ".metis");
}

GraphFile read_metis(const std::string& path) {
  LineReader lines(path);
  const Header header = read_header(lines);
  GraphFile file{.rows = header.vertices, .columns = header.vertices};
  std::vector<std::uint64_t> line_of;
  Cells cells;
  while (lines.next()) {
    cells.split_packed(lines.line());
    const bool is_comment = cells.empty() && lines.line().find_first_of("%#/") != std::string_view::npos;
    if (is_comment || (cells.empty() && line_of.size() == header.vertices)) continue;
    if (line_of.size() == header.vertices) {
      lines.fail(
          fmt::format("goes on after the {} vertices that line {} states. A blank line counts as a vertex",
                      header.vertices, header.line));
    }
    read_neighbors(lines, cells, header, static_cast<std::uint32_t>(line_of.size()), file);
    line_of.push_back(lines.number());
  }
  if (line_of.size() < header.vertices) {
    lines.fail(
        fmt::format("truncated: it ends after {} of the {} vertices that line {} states. An isolated "
                    "vertex needs a blank line",
                    line_of.size(), header.vertices, header.line));
  }
  check_symmetry(lines, file, line_of);
  if (file.entries() != 2 * header.edges) {
    lines.fail_at(header.line, fmt::format("states {} edges, which makes {} neighbours, but {} are listed",
                                           header.edges, 2 * header.edges, file.entries()));
  }
  return file;
}

}  // namespace wsesim
