#include "validation/gpu/workload/workload_file.hpp"

#include <iomanip>
#include <istream>
#include <ostream>
#include <stdexcept>

#include "kernels/graph/csr.hpp"

namespace wsesim::gpu {
namespace {

constexpr const char* kMagic = "wsesim-workload-1";

template <class... Values>
void write_line(std::ostream& out, const Values&... values) {
  const char* separator = "";
  ((out << separator << values, separator = " "), ...);
  out << '\n';
}

std::string write_hash(std::ostream& out, const std::string& hash) {
  write_line(out, hash);
  return hash;
}

void require(bool holds) {
  if (!holds) throw std::runtime_error("the workload file is cut short or has been changed. Export it again");
}

template <class... Values>
void read(std::istream& in, Values&... values) {
  (in >> ... >> values);
  require(!in.fail());
}

template <class Value>
Value next(std::istream& in) {
  Value value{};
  read(in, value);
  return value;
}

int next_below(std::istream& in, std::size_t bound) {
  const auto value = next<int>(in);
  require(value >= 0 && static_cast<std::size_t>(value) < bound);
  return value;
}

Cell next_cell(std::istream& in) { return {next<int>(in), next<int>(in), next<int>(in)}; }

void write_rows(std::ostream& out, const Graph& graph) {
  write_line(out, "rows", graph.vertices, !graph.weights.empty());
  for (std::uint32_t row = 0; row < graph.vertices; ++row) {
    out << graph.in_degree(row);
    for (std::uint64_t entry = graph.row_start[row]; entry < graph.row_start[row + 1]; ++entry) {
      out << ' ' << index_of(graph.sources[entry]);
      if (!graph.weights.empty()) out << ' ' << graph.weights[entry];
    }
    out << '\n';
  }
}

Graph read_rows(std::istream& in) {
  Graph graph;
  bool weighted = false;
  read(in, graph.vertices, weighted);
  for (std::uint32_t row = 0; row < graph.vertices; ++row) {
    for (auto left = next<std::uint64_t>(in); left > 0; --left) {
      graph.sources.push_back(static_cast<VertexId>(next_below(in, graph.vertices)));
      if (weighted) graph.weights.push_back(next<float>(in));
    }
    graph.row_start.push_back(graph.entries());
  }
  return graph;
}

void write_recipe(std::ostream& out, const GraphRecipe& recipe) {
  const GeneratorConfig& g = recipe.generator;
  write_line(out, "generate", static_cast<int>(g.model), g.vertices, g.entries, g.seed, g.shuffle, g.a, g.b,
             g.c, g.blocks, g.inside);
  write_line(out, recipe.transpose, recipe.symmetrize, recipe.add_self_loops, recipe.remove_self_loops);
}

Graph follow_recipe(std::istream& in) {
  GeneratorConfig g{.model = static_cast<GraphModel>(next<int>(in))};
  read(in, g.vertices, g.entries, g.seed, g.shuffle, g.a, g.b, g.c, g.blocks, g.inside);
  Graph graph = generate_graph(g);
  for (const auto step : {transposed, symmetrized, with_self_loops, without_self_loops}) {
    if (next<bool>(in)) graph = step(graph);
  }
  return graph;
}

void write_graph(std::ostream& out, const Graph& graph, const std::optional<GraphRecipe>& recipe) {
  if (recipe) {
    write_recipe(out, *recipe);
  } else {
    write_rows(out, graph);
  }
}

Graph read_graph(std::istream& in) {
  return next<std::string>(in) == "generate" ? follow_recipe(in) : read_rows(in);
}

void write_list(std::ostream& out, const std::vector<std::uint32_t>& values) {
  out << values.size();
  for (const std::uint32_t value : values) out << ' ' << value;
  out << '\n';
}

std::vector<std::uint32_t> read_list(std::istream& in) {
  std::vector<std::uint32_t> values;
  for (auto left = next<std::size_t>(in); left > 0; --left) values.push_back(next<std::uint32_t>(in));
  return values;
}

ModelWork read_model(std::istream& in) {
  ModelWork work = parse_layers(next<std::string>(in));
  read(in, work.aggregate, work.dtype);
  work.pass = static_cast<Pass>(next_below(in, kPassNames.size()));
  for (LayerWork& layer : work.layers) read(in, layer.relu);
  return work;
}

Term read_term(std::istream& in, const StencilWork& work) {
  Term term{.kind = static_cast<Term::Kind>(next<char>(in))};
  if (term.kind == Term::Constant) {
    read(in, term.constant);
  } else if (term.kind == Term::Load) {
    term.field = next_below(in, work.fields);
    term.offset = next_cell(in);
  } else {
    term.left = next_below(in, work.terms.size());
    term.right = next_below(in, work.terms.size());
  }
  return term;
}

StencilWork read_stencil(std::istream& in) {
  StencilWork work{.grid = next_cell(in)};
  std::size_t terms = 0;
  std::size_t updates = 0;
  read(in, work.fields, terms, updates);
  while (work.terms.size() < terms) work.terms.push_back(read_term(in, work));
  while (work.updates.size() < updates) {
    work.updates.push_back(
        {next_below(in, work.fields), next_below(in, terms), next_cell(in), next_cell(in)});
  }
  return work;
}

}  // namespace

std::string write_workload(std::ostream& out, const StencilWork& work) {
  out << std::setprecision(17);
  write_line(out, kMagic, "stencil");
  write_line(out, work.grid[0], work.grid[1], work.grid[2], work.fields, work.terms.size(),
             work.updates.size());
  for (const Term& term : work.terms) {
    const auto kind = static_cast<char>(term.kind);
    if (term.kind == Term::Constant) {
      write_line(out, kind, term.constant);
    } else if (term.kind == Term::Load) {
      write_line(out, kind, term.field, term.offset[0], term.offset[1], term.offset[2]);
    } else {
      write_line(out, kind, term.left, term.right);
    }
  }
  for (const auto& [field, term, begin, end] : work.updates) {
    write_line(out, field, term, begin[0], begin[1], begin[2], end[0], end[1], end[2]);
  }
  return write_hash(out, hash_of(work));
}

std::string write_workload(std::ostream& out, const Graph& graph, const std::optional<GraphRecipe>& recipe,
                           const AggregationWork& work) {
  out << std::setprecision(17);
  write_line(out, kMagic, "aggregation");
  write_line(out, work.features, work.aggregate, work.dtype);
  write_graph(out, graph, recipe);
  return write_hash(out, hash_of(profile_of(graph), work));
}

std::string write_workload(std::ostream& out, const Graph& graph, const std::optional<GraphRecipe>& recipe,
                           const Sample& sample, const ModelWork& work) {
  out << std::setprecision(17);
  write_line(out, kMagic, "model");
  write_line(out, layers_text(work), work.aggregate, work.dtype, static_cast<int>(work.pass));
  for (const LayerWork& layer : work.layers) write_line(out, layer.relu);
  write_graph(out, graph, recipe);
  write_list(out, sample.within);
  write_list(out, sample.vertex);
  return write_hash(out, hash_of(profile_of(graph), sample, work));
}

Workload read_workload(std::istream& in) {
  std::string magic;
  in >> magic;
  if (magic != kMagic) throw std::runtime_error("it is not a workload file from `wsesim gpu-export`");
  Workload workload;
  const auto kind = next<std::string>(in);
  if (kind == "stencil") {
    workload.stencil = read_stencil(in);
    require(next<std::string>(in) == hash_of(*workload.stencil));
    return workload;
  }
  if (kind == "model") {
    workload.model = read_model(in);
    workload.graph = read_graph(in);
    workload.sample = {read_list(in), read_list(in)};
    require(next<std::string>(in) == hash_of(profile_of(workload.graph), workload.sample, *workload.model));
    return workload;
  }
  AggregationWork& work = workload.aggregation;
  read(in, work.features, work.aggregate, work.dtype);
  workload.graph = read_graph(in);
  require(next<std::string>(in) == hash_of(profile_of(workload.graph), work));
  return workload;
}

}  // namespace wsesim::gpu
