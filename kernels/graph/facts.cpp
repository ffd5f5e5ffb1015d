#include "kernels/graph/facts.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/graph/csr.hpp"

namespace wsesim {
namespace {

DegreeSpread spread_of(const std::vector<std::uint32_t>& ends, std::uint32_t vertices) {
  if (vertices == 0) return {};
  std::vector<std::uint64_t> degrees(vertices);
  for (const std::uint32_t vertex : ends) ++degrees[vertex];
  std::ranges::sort(degrees);
  const auto percentile = [&](std::uint64_t percent) {
    return degrees[(degrees.size() * percent + 99) / 100 - 1];
  };
  return {.least = degrees.front(),
          .median = percentile(50),
          .percentile_99 = percentile(99),
          .most = degrees.back(),
          .mean = static_cast<double>(ends.size()) / vertices,
          .zeros = static_cast<std::uint64_t>(std::ranges::count(degrees, 0U))};
}

std::uint64_t count_one_way(const Graph& distinct) {
  const Graph reverse = transposed(distinct);
  std::uint64_t count = 0;
  for (std::uint32_t row = 0; row < distinct.vertices; ++row) {
    for (const VertexId source : distinct.sources_of(row))
      count += has_entry(reverse, row, index_of(source)) ? 0 : 1;
  }
  return count;
}

}  // namespace

GraphFacts facts_of(const GraphFile& file) {
  GraphFacts facts;
  for (std::uint64_t k = 0; k < file.entries(); ++k) {
    const double value = file.values.empty() ? 1 : file.values[k];
    facts.sum += value;
    facts.abs_sum += std::abs(value);
    facts.row_weighted_sum += value * (file.row_of[k] + 1);
    if (file.row_of[k] == file.column_of[k]) ++facts.diagonal_entries;
    if (value == 0) ++facts.explicit_zeros;
  }
  const Graph distinct =
      deduplicated(graph_from_entries(std::max(file.rows, file.columns), file.row_of, file.column_of));
  facts.distinct_entries = distinct.entries();
  for (std::uint32_t row = 0; row < distinct.vertices; ++row)
    facts.distinct_loops += has_entry(distinct, row, row) ? 1 : 0;
  facts.one_way_entries = count_one_way(distinct);
  facts.symmetric = file.rows == file.columns && facts.one_way_entries == 0;
  facts.in_degree = spread_of(file.row_of, file.rows);
  facts.out_degree = spread_of(file.column_of, file.columns);
  if (file.is_edge_list) std::swap(facts.in_degree, facts.out_degree);
  return facts;
}

}  // namespace wsesim
