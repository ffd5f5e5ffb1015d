#include "kernels/gnn/mappings/owner/trees.hpp"

#include <numeric>

#include "sim/core/error.hpp"

namespace wsesim {
namespace {

// One use of a vector.
struct Term {
  std::uint32_t vector;  // A vertex, or a partial sum numbered after the vertices.
  Coord at;
  std::uint16_t sum;
  float coefficient;

  auto order() const { return std::tuple(vector, at.x, at.y, sum); }
};
using Terms = std::span<const Term>;

struct Home {
  Coord at;
  std::uint16_t slot = 0;
};

// A stop that the tree reaches from one nearer its root.
struct Branch {
  Coord at;
  std::uint16_t stop;
};

class TreeBuilder {
 public:
  TreeBuilder(const MappingInput& input, OwnerTrees& trees)
      : work_(input.work),
        graph_(work_.graph),
        mesh_(input.placement.units),
        trees_(trees),
        homes_(graph_.vertices) {
    for (const bool aggregates : {true, false}) {
      for (std::uint32_t vertex = 0; vertex < graph_.vertices; ++vertex) {
        if ((graph_.in_degree(vertex) > 0) != aggregates) continue;
        const Coord at = input.placement.at(vertex);
        homes_[vertex] = {at, narrow(pe(at).vertices.size(), at)};
        pe(at).vertices.push_back(vertex);
        pe(at).aggregating += aggregates ? 1 : 0;
      }
    }
  }

  void list_terms(HubSplit split) {
    std::vector<std::uint32_t> hubs;
    std::vector<std::int64_t> entries(mesh_.size());
    terms_.reserve(graph_.entries());
    for (std::uint32_t row = 0; row < graph_.vertices; ++row) {
      if (split.is_on && std::cmp_greater(graph_.in_degree(row), split.degree)) {
        hubs.push_back(row);
        continue;
      }
      entries[mesh_.index(homes_[row].at)] += static_cast<std::int64_t>(graph_.in_degree(row));
      for (std::uint64_t entry = graph_.row_start[row]; entry < graph_.row_start[row + 1]; ++entry)
        add_term(row, entry, homes_[row]);
    }
    std::ranges::stable_sort(hubs, std::greater{}, [&](std::uint32_t hub) { return graph_.in_degree(hub); });
    for (const std::uint32_t hub : hubs) split_hub(hub, split.helpers, entries);
    trees_.hubs = static_cast<int>(hubs.size());
  }

  void grow_trees() {
    std::ranges::stable_sort(terms_, {}, &Term::order);
    for (auto first = terms_.begin(); first != terms_.end();) {
      const auto end =
          std::find_if(first, terms_.end(), [&](const Term& term) { return term.vector != first->vector; });
      is_partial_ = first->vector >= graph_.vertices;
      grow_tree(homes_[first->vector], {first, end});
      first = end;
    }
  }

 private:
  OwnerTables& pe(Coord at) const { return trees_.pes[mesh_.index(at)]; }
  Coord source_pe(std::uint64_t entry) const { return homes_[index_of(graph_.sources[entry])].at; }

  static std::uint16_t narrow(std::size_t index, Coord at) {
    if (index > EdgeList::kMaxIndex)
      throw FitError(
          "PE {} has more than 65,535 vertices, entries or branches, the most that its tables can name", at);
    return static_cast<std::uint16_t>(index);
  }

  void add_term(std::uint32_t row, std::uint64_t entry, Home sum) {
    terms_.push_back({index_of(graph_.sources[entry]), sum.at, sum.slot,
                      static_cast<float>(work_.coefficient(row, entry))});
  }

  // Cuts the hub's sources into bands of mesh rows. Each band's helper is the PE with the fewest entries so
  // far among those that hold its sources.
  void split_hub(std::uint32_t hub, std::size_t helpers, std::vector<std::int64_t>& entries) {
    std::vector<std::uint64_t> all(graph_.in_degree(hub));
    std::iota(all.begin(), all.end(), graph_.row_start[hub]);
    const auto pe_of = [&](std::uint64_t entry) { return mesh_.index(source_pe(entry)); };
    std::ranges::stable_sort(all, {}, pe_of);
    helpers = std::min(helpers, all.size());
    const Home owner = homes_[hub];
    for (std::size_t band = 0; band < helpers; ++band) {
      const std::span share(all.data() + band * all.size() / helpers,
                            all.data() + (band + 1) * all.size() / helpers);
      const Coord at =
          source_pe(std::ranges::min(share, {}, [&](std::uint64_t entry) { return entries[pe_of(entry)]; }));
      entries[mesh_.index(at)] += std::ssize(share);
      Home sum = owner;
      if (at != owner.at) {
        sum = {at, narrow(pe(at).vertices.size() + pe(at).partials++, at)};
        terms_.push_back({static_cast<std::uint32_t>(homes_.size()), owner.at, owner.slot, 1});
        homes_.push_back(sum);
      }
      for (const std::uint64_t entry : share) add_term(hub, entry, sum);
    }
  }

  // Both walks go from the far ends inwards, because a header names the stop that it leads to.
  void grow_tree(Home root, Terms terms) {
    const auto grow_column = [&](Terms column, int x, std::vector<Branch> branches) {
      const Terms here = grow_arms(
          column, &Coord::y, root.at.y, branches,
          [&](Terms users, std::vector<Branch> onward) { return add_stop(users[0].at, users, onward); });
      return add_stop({x, root.at.y}, here, branches);
    };
    std::vector<Branch> branches;
    const Terms own_column =
        grow_arms(terms, &Coord::x, root.at.x, branches, [&](Terms column, std::vector<Branch> onward) {
          return grow_column(column, column[0].at.x, std::move(onward));
        });
    const Branch first = grow_column(own_column, root.at.x, branches);
    pe(root.at).roots.insert(pe(root.at).roots.end(), {root.slot, first.stop});
  }

  // Calls grow(terms, onward branch) for each place on either side of `centre` along an axis, and adds the
  // nearest on each side to `branches`. It gives the terms at the centre.
  static Terms grow_arms(Terms terms, int Coord::* axis, int centre, std::vector<Branch>& branches,
                         const auto& grow) {
    const auto place = [axis](const Term& term) { return term.at.*axis; };
    for (const bool is_low_side : {true, false}) {
      std::vector<Branch> onward;
      while (!terms.empty()) {
        const int farthest = place(is_low_side ? terms.front() : terms.back());
        if (is_low_side ? farthest >= centre : farthest <= centre) break;
        const Terms there = std::ranges::equal_range(terms, farthest, {}, place);
        onward = {grow(there, std::move(onward))};
        terms = is_low_side ? terms.subspan(there.size()) : terms.first(terms.size() - there.size());
      }
      branches.insert(branches.end(), onward.begin(), onward.end());
    }
    return terms;
  }

  Branch add_stop(Coord at, Terms users, std::span<const Branch> branches) {
    OwnerTables& tables = pe(at);
    for (const Term& term : users) {
      tables.edges.indices.insert(tables.edges.indices.end(), {term.sum, 0});
      if (work_.has_coefficients()) tables.edges.coefficients.push_back(term.coefficient);
    }
    for (const Branch& branch : branches) tables.headers.push_back(connect(at, branch).word());
    tables.starts.insert(tables.starts.end(),
                         {narrow(tables.edges.size(), at), narrow(tables.headers.size(), at)});
    const int stop = tables.x_stops + tables.partial_stops;
    ++(is_partial_ ? tables.partial_stops : tables.x_stops);
    return {at, narrow(stop, at)};
  }

  RelayHeader connect(Coord from, Branch to) {
    const Direction along_y = to.at.y > from.y ? South : North;
    const Direction along_x = to.at.x > from.x ? East : West;
    RelayHeader header{to.stop, -1, is_partial_, to.at.x == from.x ? along_y : along_x};
    const int wavelets = 1 + trees_.width * bytes_of(is_partial_ ? work_.accumulate : work_.dtype) / 4;
    for (Coord at = from; at != to.at; ++header.passes) {
      pe(at).wavelets_out[static_cast<int>(header.direction)] += wavelets;
      at = neighbor(at, header.direction);
      pe(at).wavelets_in += wavelets;
    }
    pe(to.at).wavelets_stored += wavelets;
    return header;
  }

  const Aggregation& work_;
  const Graph& graph_;
  Mesh mesh_;
  OwnerTrees& trees_;
  std::vector<Home> homes_;  // Of each vector.
  std::vector<Term> terms_;
  bool is_partial_ = false;  // Of the tree being grown.
};

}  // namespace

OwnerTrees::OwnerTrees(const MappingInput& input, HubSplit split)
    : pes(input.placement.units.size()), width(input.work.padded(input.work.features)) {
  TreeBuilder builder(input, *this);
  builder.list_terms(split);
  builder.grow_trees();
}

}  // namespace wsesim
