// What a graph file holds, as read: nothing is symmetrised, merged or dropped.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace wsesim {

// What a file says of its edges, or its format does.
enum class Directedness {
  AsStored,      // A directed graph, or an undirected one with both directions there.
  Unstated,      // It may be either of those, or an undirected graph with each edge once.
  Undirected,    // An edge may or may not be there in both directions.
  EachEdgeOnce,  // Every entry also stands for its reverse, even a repeat or a self loop.
};

struct GraphFile {
  std::string format;
  Directedness direction = Directedness::AsStored;
  bool is_edge_list = false;  // If so, an entry's row is its source: the first column of the list.
  bool is_dense = false;      // If so, every cell of the matrix is an entry, zero or not.
  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  std::vector<std::uint32_t> row_of;  // Of each entry, with symmetric storage expanded.
  std::vector<std::uint32_t> column_of;
  std::vector<double> values;               // Finite. Empty if the file has none.
  std::vector<std::uint64_t> original_ids;  // If a list's ids were compacted: the old id of each new one.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;

  std::uint64_t entries() const { return row_of.size(); }
  void add(std::uint32_t row, std::uint32_t column) {
    row_of.push_back(row);
    column_of.push_back(column);
  }
};

std::vector<std::string> graph_format_names();

// An empty `format` is chosen by the file's name and first bytes.
GraphFile read_graph_file(const std::string& path, const std::string& format = "");

}  // namespace wsesim
