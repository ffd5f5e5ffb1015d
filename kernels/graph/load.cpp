#include "kernels/graph/load.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "kernels/graph/csr.hpp"
#include "kernels/graph/graph_file.hpp"
#include "kernels/graph/limits.hpp"
#include "sim/core/error.hpp"
#include "sim/core/parameters.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

void declare_generator(Parameters& p, GeneratorConfig& config) {
  p.choice("model", config.model, {"rmat", "uniform", "sbm"}, "Power law, uniform, or stochastic block.");
  p.integer("vertices", config.vertices, {1, kMaxVertices}, "vertices", "Required.");
  p.integer("entries", config.entries, {1, kMaxEntries}, "entries",
            "Required. Exactly this many distinct, directed entries.");
  p.require(config.vertices > 0, "vertices", "is required");
  p.require(config.entries > 0, "entries", "is required");
  p.require(config.entries <= config.vertices * config.vertices, "entries",
            "is more than vertices x vertices, so they cannot be distinct");
  p.integer("seed", config.seed, {0, std::numeric_limits<std::int64_t>::max()}, "",
            "The generator's own seed: run.seed does not change the graph.");
  p.only_if(config.model != GraphModel::Uniform, "model is rmat or sbm",
            [&] { p.flag("shuffle", config.shuffle, "Permute the ids."); });
  p.only_if(config.model == GraphModel::Rmat, "model is rmat", [&] {
    p.real("a", config.a, {0, 1}, "", "The chance of the top left quarter.");
    p.real("b", config.b, {0, 1}, "", "The chance of the top right quarter.");
    p.real("c", config.c, {0, 1}, "", "The chance of the bottom left quarter.");
  });
  p.only_if(config.model == GraphModel::Sbm, "model is sbm", [&] {
    p.integer("blocks", config.blocks, {1, kMaxVertices}, "", "Communities, of equal size.");
    p.real("inside", config.inside, {0, 1}, "", "The chance that a draw stays within its community.");
  });
}

Graph generate(const GeneratorConfig& config, int features) {
  check_graph_size("kernel.graph.generate", config.vertices, config.entries, features);
  try {
    return generate_graph(config);
  } catch (const std::invalid_argument& error) {
    throw InputError("kernel.graph.generate: {}", error.what());
  }
}

// Undoes the compaction of ids, and pads the matrix to `vertices`.
void keep_ids(GraphFile& file, std::uint32_t vertices, const std::string& path) {
  const std::uint64_t needed =
      file.original_ids.empty() ? std::max(file.rows, file.columns) : file.original_ids.back() + 1;
  if (needed > vertices) {
    throw InputError("{}: its ids need {} vertices, but kernel.graph.vertices is {}", path, needed, vertices);
  }
  if (!file.original_ids.empty()) {
    for (std::uint32_t& id : file.row_of) id = static_cast<std::uint32_t>(file.original_ids[id]);
    for (std::uint32_t& id : file.column_of) id = static_cast<std::uint32_t>(file.original_ids[id]);
    file.original_ids.clear();
  }
  file.rows = file.columns = vertices;
}

// In a matrix that is written out in full, a zero means that there is no edge.
void drop_zeros(GraphFile& file, std::vector<std::string>& notes) {
  GraphFile kept{.rows = file.rows, .columns = file.columns};
  for (std::uint64_t k = 0; k < file.entries(); ++k) {
    if (file.values[k] == 0) continue;
    kept.add(file.row_of[k], file.column_of[k]);
    kept.values.push_back(file.values[k]);
  }
  if (kept.entries() < file.entries()) {
    notes.push_back(fmt::format("the array's {} zeros are not edges", file.entries() - kept.entries()));
  }
  file = std::move(kept);
}

void settle_values(GraphFile& file, const GraphConfig& config, std::vector<std::string>& notes) {
  if (config.weighted) {
    if (file.values.size() != file.entries()) {
      throw InputError("{}: kernel.graph.weighted is true, but the file holds no values", config.file);
    }
    for (const double value : file.values) {
      if (std::abs(value) > std::numeric_limits<float>::max()) {
        throw InputError("{}: the value {} is too large for an f32 weight", config.file, value);
      }
    }
    return;
  }
  if (std::ranges::any_of(file.values, [](double value) { return value != 1; })) {
    const auto zeros = std::ranges::count(file.values, 0.0);
    notes.push_back(
        fmt::format("the file's values are ignored{}; weighted: true multiplies by them",
                    zeros > 0 ? ", and its " + with_commas(zeros) + " zeros count as edges" : ""));
  }
  file.values = std::vector<double>();  // Frees them.
}

// Whether it has edges between different vertices, and none of them in both directions.
bool is_one_way(const Graph& graph) {
  bool has_edges = false;
  for (std::uint32_t row = 0; row < graph.vertices; ++row) {
    for (const VertexId source : graph.sources_of(row)) {
      if (index_of(source) == row) continue;
      if (has_entry(graph, index_of(source), row)) return false;
      has_edges = true;
    }
  }
  return has_edges;
}

void read_into(LoadedGraph& loaded, const GraphConfig& config, int features) {
  GraphFile file = read_graph_file(config.file, config.format);
  loaded.notes = std::move(file.notes);
  loaded.warnings = std::move(file.warnings);
  if (config.vertices) keep_ids(file, static_cast<std::uint32_t>(*config.vertices), config.file);
  if (file.rows != file.columns) {
    throw InputError("{}: the matrix is {} x {}, and a graph's is square. kernel.graph.vertices: {} pads it",
                     config.file, file.rows, file.columns, std::max(file.rows, file.columns));
  }
  if (file.rows == 0) throw InputError("{}: the graph has no vertices", config.file);
  check_graph_size(config.file, file.rows, file.entries(), features);
  if (!file.original_ids.empty()) {
    loaded.notes.push_back(fmt::format("ids {} to {} were compacted to 0 to {}; vertices: {} would keep them",
                                       file.original_ids.front(), file.original_ids.back(), file.rows - 1,
                                       file.original_ids.back() + 1));
  }
  if (file.is_dense) drop_zeros(file, loaded.notes);
  settle_values(file, config, loaded.notes);

  // A list names the source first, and A has a row for each target.
  if (file.is_edge_list) std::swap(file.row_of, file.column_of);
  loaded.graph = graph_from_entries(file.rows, file.row_of, file.column_of, file.values);
  loaded.graph.original_ids = std::move(file.original_ids);
  if (file.is_edge_list && !config.symmetrize && is_one_way(loaded.graph)) {
    loaded.warnings.push_back(
        fmt::format("no edge of {} has its reverse, so messages flow one way only. If the graph is "
                    "undirected, set kernel.graph.symmetrize: true",
                    config.file));
  }
}

}  // namespace

void GraphConfig::declare(Parameters& p) {
  p.path("file", file, "A graph file, or an OGB folder. Give this or generate.");
  p.optional_group("generate", generated, [&] { declare_generator(p, generate); });
  p.require(generated || !file.empty(), "file", "is required, unless generate is given");
  p.require(!generated || file.empty(), "file", "give file or generate, not both");
  p.only_if(!generated, "the graph comes from a file", [&] {
    p.choice("format", format, graph_format_names(), "The file's format, if its name and start mislead.");
    p.optional_integer("vertices", vertices, {1, kMaxVertices}, "vertices",
                       "Keep the file's ids as they are, in a graph of this size.");
  });
  p.flag("transpose", transpose, "First step: reverse every edge.");
  p.flag("symmetrize", symmetrize, "Second step: the union of both directions, each entry once.");
  p.flag("deduplicate", deduplicate, "Third step: each entry once. The weights of repeats are added.");
  p.choice("self_loops", self_loops, {"keep", "add", "remove"}, "Last step. add gives exactly one a vertex.");
  p.flag("weighted", weighted, "Multiply by the file's values.");
  p.require(!weighted || !generated, "weighted", "needs a file: a generated graph has no values");
}

LoadedGraph load_graph(const GraphConfig& config, int features) {
  LoadedGraph loaded;
  Graph& graph = loaded.graph;
  const auto record = [&](const char* name) {
    loaded.steps.push_back({name, graph.vertices, graph.entries()});
  };
  const auto step = [&](bool wanted, const char* name, Graph (*apply)(const Graph&)) {
    if (!wanted) return;
    graph = apply(graph);
    record(name);
  };

  if (config.generated) {
    graph = generate(config.generate, features);
  } else {
    read_into(loaded, config, features);
  }
  record(config.generated ? "generated" : "read");
  loaded.input_hash = fmt::format("{:016x}", content_hash(graph));
  step(config.transpose, "transposed", transposed);
  step(config.symmetrize, "symmetrized", symmetrized);
  step(config.deduplicate, "deduplicated", deduplicated);
  step(config.self_loops == SelfLoops::Add, "self loops added", with_self_loops);
  step(config.self_loops == SelfLoops::Remove, "self loops removed", without_self_loops);
  return loaded;
}

}  // namespace wsesim
