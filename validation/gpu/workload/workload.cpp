#include "validation/gpu/workload/workload.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "kernels/graph/csr.hpp"

namespace wsesim::gpu {
namespace {

double cells_in(const Cell& grid) { return static_cast<double>(grid[0]) * grid[1] * grid[2]; }

}  // namespace

bool StencilWork::rotates(const FieldUpdate& update) const {
  const Term& term = terms[update.term];
  return term.kind == Term::Load && term.offset == Cell{} && update.begin == Cell{} && update.end == grid;
}

GraphProfile profile_of(const Graph& graph) {
  GraphProfile profile{.hash = content_hash(graph),
                       .vertices = static_cast<double>(graph.vertices),
                       .entries = static_cast<double>(graph.entries()),
                       .weighted = !graph.weights.empty()};
  double entropy = 0;
  for (const std::uint64_t uses : out_degrees(graph)) {
    if (uses == 0) continue;
    const double share = static_cast<double>(uses) / profile.entries;
    entropy -= share * std::log2(share);
  }
  profile.popular_sources = std::round(std::exp2(entropy));
  for (std::uint32_t row = 0; row < graph.vertices; ++row) {
    profile.longest_row = std::max(profile.longest_row, static_cast<double>(graph.in_degree(row)));
  }
  return profile;
}

Demand demand_of(const GraphProfile& graph, const AggregationWork& work) {
  const double row_bytes = work.features * (work.dtype == "f16" ? 2.0 : 4.0);
  const double entry_bytes = graph.weighted || work.aggregate == "gcn" ? 8 : 4;
  return {.kind = DemandKind::Aggregation,
          .bytes = graph.vertices * (2 * row_bytes + 4) + graph.entries * entry_bytes,
          .items = graph.vertices,
          .reads = graph.entries,
          .read_bytes = row_bytes,
          .popular_sources = graph.popular_sources,
          .longest_row = graph.longest_row};
}

Demand demand_of(const StencilWork& work) {
  std::vector<bool> needed(work.terms.size());
  std::size_t written = 0;
  for (const FieldUpdate& update : work.updates) {
    if (work.rotates(update)) continue;
    needed[update.term] = true;
    ++written;
  }
  std::set<int> fields_read;
  double loads = 0;
  for (std::size_t index = work.terms.size(); index-- > 0;) {
    const Term& term = work.terms[index];
    if (!needed[index] || term.kind == Term::Constant) continue;
    if (term.kind == Term::Load) {
      fields_read.insert(term.field);
      ++loads;
    } else {
      needed[term.left] = true;
      if (term.kind != Term::Negate) needed[term.right] = true;
    }
  }
  const double cells = cells_in(work.grid);
  return {.kind = DemandKind::Stencil,
          .bytes = cells * 4 * static_cast<double>(fields_read.size() + written),
          .items = cells,
          .reads = cells * loads,
          .read_bytes = 4};
}

Demand demand_of(const ReductionWork& work) {
  const auto cells = static_cast<double>(work.cells);
  const auto pass = [&](DemandKind kind, double arrays) {
    return Demand{.kind = kind, .bytes = arrays * cells * 4, .items = cells, .reads = cells, .read_bytes = 4};
  };
  Demand demand = pass(DemandKind::Reduction, 1);
  if (work.reader == Reader::Kernel) demand.parts.push_back(pass(DemandKind::Stencil, 2));
  if (work.reader == Reader::Computer) demand.parts.push_back({.kind = DemandKind::RoundTrip});
  return demand;
}

std::string hash_of(const ReductionWork& work) {
  Hash hash;
  hash.add(work.cells).add(work.aggregate).add(kReaderNames.at(static_cast<std::size_t>(work.reader)));
  return hash.digits();
}

std::string hash_of(const GraphProfile& graph, const AggregationWork& work) {
  Hash hash;
  hash.add(graph.hash);
  hash.add(work.features);
  hash.add(work.aggregate + " " + work.dtype);
  return hash.digits();
}

// A term is hashed by what it computes and not by its place in the list. The values of constants are left
// out, since a GPU's time does not depend on them.
std::string hash_of(const StencilWork& work) {
  std::vector<std::uint64_t> of_term;
  for (const Term& term : work.terms) {
    Hash hash;
    hash.add(static_cast<std::uint64_t>(term.kind));
    if (term.kind == Term::Load) {
      hash.add(term.field);
      hash.add(term.offset);
    } else if (term.kind != Term::Constant) {
      hash.add(of_term[term.left]);
      if (term.kind != Term::Negate) hash.add(of_term[term.right]);
    }
    of_term.push_back(hash.value());
  }
  Hash hash;
  hash.add(work.grid);
  for (const FieldUpdate& update : work.updates) {
    hash.add(update.field);
    hash.add(of_term[update.term]);
    hash.add(update.begin);
    hash.add(update.end);
  }
  return hash.digits();
}

}  // namespace wsesim::gpu
