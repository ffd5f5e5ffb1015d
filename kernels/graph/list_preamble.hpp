// What the comments and titles above an edge list say of it, as SNAP, KONECT and people write them.
#pragma once

#include "kernels/formats/table.hpp"
#include "kernels/graph/graph_file.hpp"

namespace wsesim {

class ListPreamble {
 public:
  explicit ListPreamble(const Table& table);

  // Unstated if no line says, or if two contradict each other.
  Directedness direction() const;
  // The number of a line that calls the graph bipartite, or 0.
  std::uint64_t bipartite_line() const { return bipartite_line_; }
  // Refuses a list of `rows` edges, `loops` of them self loops, unless some stated count fits it.
  void check_counts(const LineReader& lines, std::uint64_t rows, std::uint64_t loops) const;

 private:
  using Words = std::vector<std::string>;
  struct Count {
    std::uint64_t line = 0;
    std::uint64_t edges = 0;
  };

  void read_kind(const Words& words, std::uint64_t line);
  void read_counts(Words words, std::uint64_t line);

  std::vector<Directedness> headings_;  // From lines that open with the word.
  std::vector<Directedness> mentions_;  // From prose, which counts only if there is no heading.
  std::vector<Count> counts_;
  std::uint64_t bipartite_line_ = 0;
  bool is_konect_ = false;
};

}  // namespace wsesim
