// The figures that `wsesim graph` shows about a file, as read.
#pragma once

#include "kernels/graph/graph_file.hpp"

namespace wsesim {

struct DegreeSpread {
  std::uint64_t least = 0;
  std::uint64_t median = 0;
  std::uint64_t percentile_99 = 0;
  std::uint64_t most = 0;
  double mean = 0;
  std::uint64_t zeros = 0;  // Vertices of degree 0.
};

// A row is a matrix's row, or the first column of an edge list. An entry without a value counts as 1.
struct GraphFacts {
  double sum = 0;
  double abs_sum = 0;
  double row_weighted_sum = 0;  // Of value x (row + 1). It shows a transposed read.
  std::uint64_t distinct_entries = 0;
  std::uint64_t diagonal_entries = 0;
  std::uint64_t distinct_loops = 0;
  std::uint64_t explicit_zeros = 0;
  std::uint64_t one_way_entries = 0;  // Distinct entries whose reverse is absent.
  bool symmetric = false;             // Square, with no one-way entry. Values are not compared.
  DegreeSpread in_degree;             // Messages that a vertex receives: a matrix's rows, a list's targets.
  DegreeSpread out_degree;
};

GraphFacts facts_of(const GraphFile& file);

}  // namespace wsesim
