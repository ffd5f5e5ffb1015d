// wsesim graph: what a graph file holds, as read.
#include "kernels/graph/facts.hpp"
#include "sim/core/text.hpp"
#include "sim/run/output/figures.hpp"
#include "sim/run/output/summary.hpp"
#include "tools/cli/command.hpp"
#include "tools/cli/live_progress.hpp"

namespace wsesim {
namespace {

std::int64_t whole(std::uint64_t value) { return static_cast<std::int64_t>(value); }
std::string count(std::uint64_t value) { return with_commas(whole(value)); }

void add_spread(std::vector<Figure>& figures, const std::string& name, const DegreeSpread& spread) {
  figures.insert(figures.end(), {{name + ".min", whole(spread.least)},
                                 {name + ".median", whole(spread.median)},
                                 {name + ".mean", spread.mean},
                                 {name + ".p99", whole(spread.percentile_99)},
                                 {name + ".max", whole(spread.most)},
                                 {name + ".zeros", whole(spread.zeros)}});
}

std::vector<Figure> graph_figures(const GraphFile& file, const GraphFacts& facts) {
  std::vector<Figure> figures{{"format", file.format},
                              {"rows", whole(file.rows)},
                              {"cols", whole(file.columns)},
                              {"entries", whole(file.entries())},
                              {"sum", facts.sum},
                              {"abs_sum", facts.abs_sum},
                              {"row_weighted_sum", facts.row_weighted_sum},
                              {"distinct_entries", whole(facts.distinct_entries)},
                              {"diagonal_entries", whole(facts.diagonal_entries)},
                              {"explicit_zeros", whole(facts.explicit_zeros)},
                              {"one_way_entries", whole(facts.one_way_entries)},
                              {"symmetric", facts.symmetric},
                              {"has_values", !file.values.empty()},
                              {"ids_compacted", !file.original_ids.empty()}};
  if (file.is_edge_list && file.rows > 0) {
    const bool compacted = !file.original_ids.empty();
    figures.push_back({"id_range.min", whole(compacted ? file.original_ids.front() : 0)});
    figures.push_back({"id_range.max", whole(compacted ? file.original_ids.back() : file.rows - 1)});
  }
  add_spread(figures, "in_degree", facts.in_degree);
  add_spread(figures, "out_degree", facts.out_degree);
  return figures;
}

std::string spread_text(const DegreeSpread& spread) {
  return fmt::format("{} to {}, mean {:.1f}, median {}, 99th percentile {}; {} of degree 0",
                     count(spread.least), count(spread.most), spread.mean, count(spread.median),
                     count(spread.percentile_99), count(spread.zeros));
}

std::string symmetry_text(const GraphFile& file, const GraphFacts& facts) {
  if (file.rows != file.columns) return "none: the matrix is not square";
  if (facts.symmetric) return "every edge has its reverse";
  if (file.direction == Directedness::Undirected || file.direction == Directedness::EachEdgeOnce) {
    return "undirected, with reverse edges left out; a run adds them";
  }
  if (facts.one_way_entries == facts.distinct_entries - facts.distinct_loops) {
    return "no edge has its reverse; if the graph is undirected, run it with symmetrize: true";
  }
  return fmt::format("{} of {} distinct entries have no reverse", count(facts.one_way_entries),
                     count(facts.distinct_entries));
}

std::vector<SummaryLine> graph_summary(const GraphFile& file, const GraphFacts& facts) {
  std::vector<SummaryLine> lines{
      {"Format", file.format + (file.is_edge_list ? "; messages flow from source to target"
                                                  : "; each row aggregates from its columns")},
      {"Size",
       fmt::format("{} x {}, {} entries", count(file.rows), count(file.columns), count(file.entries()))},
      {"Symmetry", symmetry_text(file, facts)},
      {"Self loops", count(facts.diagonal_entries)},
      {"Repeats", count(file.entries() - facts.distinct_entries)},
      {"Values", file.values.empty()
                     ? "none"
                     : fmt::format("sum {:.10g}; {} are zero", facts.sum, count(facts.explicit_zeros))},
      {"In-degree", spread_text(facts.in_degree)},
      {"Out-degree", spread_text(facts.out_degree)}};
  if (!file.original_ids.empty()) {
    lines.push_back({"Ids", fmt::format("{} to {}, compacted in ascending order", file.original_ids.front(),
                                        file.original_ids.back())});
  }
  for (const std::string& note : file.notes) lines.push_back({"Note", note});
  return lines;
}

class GraphCommand final : public Subcommand {
 public:
  void declare(Arguments& arguments) override {
    arguments.required_text("FILE", path_, "A graph file, or an OGB folder");
    arguments.text("--format", format_, "If its name and start mislead: " + join(graph_format_names()));
    arguments.json_flag(json_);
  }

  ExitCode run() override {
    const GraphFile file =
        with_progress("reading the graph", [&] { return read_graph_file(path_, format_); });
    const GraphFacts facts = with_progress("counting", [&] { return facts_of(file); });
    print_warnings(file.warnings);
    if (json_) {
      for (const std::string& note : file.notes) fmt::print(stderr, "note: {}\n", printable(note));
    }
    fmt::print("{}", json_ ? to_json(graph_figures(file, facts)) : to_text(graph_summary(file, facts)));
    return ExitCode::Done;
  }

 private:
  std::string path_;
  std::string format_;
  bool json_ = false;
};

}  // namespace

std::unique_ptr<Subcommand> make_graph_command() { return std::make_unique<GraphCommand>(); }

}  // namespace wsesim
