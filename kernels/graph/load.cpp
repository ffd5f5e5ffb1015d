#include "kernels/graph/load.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>

#include "kernels/graph/csr.hpp"
#include "kernels/graph/graph_file.hpp"
#include "kernels/graph/limits.hpp"
#include "sim/core/current_step.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

Graph generate(const GeneratorConfig& config, int features) {
  check_graph_size("kernel.graph.generate", config.vertices, config.entries, features);
  try {
    return generate_graph(config);
  } catch (const std::invalid_argument& error) {
    throw InputError("kernel.graph.generate: {}", error.what());
  }
}

// Undoes the compaction of ids, and pads the matrix to `vertices`.
void keep_ids(GraphFile& file, std::uint32_t vertices, const GraphConfig& config) {
  const std::vector<std::uint64_t> ids = std::exchange(file.original_ids, {});
  const std::uint64_t first = config.first_id.value_or(0);
  const bool lacks_zero = !ids.empty() && ids.front() > 0;
  if (first == 1 && !lacks_zero) {
    throw InputError("{}: kernel.graph.first_id is 1, but {}", config.file,
                     file.is_edge_list ? "its ids count from 0" : "a matrix's format settles its first row");
  }
  const std::uint64_t needed = ids.empty() ? std::max(file.rows, file.columns) : ids.back() + 1 - first;
  if (needed > vertices) {
    throw InputError("{}: its ids need {} vertices, but kernel.graph.vertices is {}{}", config.file, needed,
                     vertices,
                     lacks_zero && first == 0 ? ". If they count from 1, set kernel.graph.first_id: 1" : "");
  }
  if (!ids.empty()) {
    for (std::uint32_t& id : file.row_of) id = static_cast<std::uint32_t>(ids[id] - first);
    for (std::uint32_t& id : file.column_of) id = static_cast<std::uint32_t>(ids[id] - first);
  }
  file.rows = file.columns = vertices;
}

void note_compaction(const std::vector<std::uint64_t>& ids, LoadedGraph& loaded) {
  const std::string note =
      fmt::format("ids {} to {} were compacted to 0 to {}", ids.front(), ids.back(), ids.size() - 1);
  if (ids.front() == 1 && ids.back() == ids.size()) {
    loaded.notes.push_back(note);
    return;
  }
  loaded.warnings.push_back(
      fmt::format("the graph's {}, so an id that no edge names is no vertex. "
                  "kernel.graph.vertices: {} would keep them",
                  note, ids.back() + 1));
}

// In a matrix that is written out in full, a zero means that there is no edge.
void drop_zeros(GraphFile& file, std::vector<std::string>& notes) {
  GraphFile kept{.format = file.format, .rows = file.rows, .columns = file.columns};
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

void settle_values(GraphFile& file, const GraphConfig& config, std::vector<std::string>& warnings) {
  if (config.weighted) {
    if (file.values.size() != file.entries()) {
      throw InputError("{}: kernel.graph.weighted is true, but the file holds no values", config.file);
    }
    for (const double value : file.values) {
      const bool is_large = std::abs(value) > std::numeric_limits<float>::max();
      if (is_large || (value != 0 && static_cast<float>(value) == 0)) {
        throw InputError("{}: the value {} is too {} for an f32 weight", config.file, value,
                         is_large ? "large" : "small");
      }
    }
    return;
  }
  if (std::ranges::any_of(file.values, [](double value) { return value != 1; })) {
    const auto zeros = std::ranges::count(file.values, 0.0);
    warnings.push_back(
        fmt::format("the file's values are ignored{}; kernel.graph.weighted: true multiplies by them",
                    zeros > 0 ? ", and its " + with_commas(zeros) + " zeros count as edges" : ""));
  }
  file.values = std::vector<double>();  // Frees them.
}

// Whether under 1% of the entries between different vertices have their reverse.
bool is_one_way(const Graph& graph) {
  std::uint64_t edges = 0;
  std::uint64_t reversed = 0;
  for (std::uint32_t row = 0; row < graph.vertices; ++row) {
    for (const VertexId source : graph.sources_of(row)) {
      if (index_of(source) == row) continue;
      ++edges;
      if (has_entry(graph, index_of(source), row) && ++reversed * 100 >= graph.entries()) return false;
    }
  }
  return reversed * 100 < edges;
}

// Whether the union of both directions has twice the entries, and so is the mirrored graph.
bool has_only_single_edges(const Graph& graph) {
  for (std::uint32_t row = 0; row < graph.vertices; ++row) {
    const auto sources = graph.sources_of(row);
    const auto is_reversed = [&](VertexId source) { return has_entry(graph, index_of(source), row); };
    if (std::ranges::adjacent_find(sources) != sources.end() || std::ranges::any_of(sources, is_reversed))
      return false;
  }
  return true;
}

Symmetrize follow_file(const GraphFile& file, const std::string& path, LoadedGraph& loaded) {
  if (file.direction == Directedness::Undirected) {
    loaded.notes.emplace_back("the file says that it is undirected");
    return Symmetrize::Union;
  }
  if (file.direction == Directedness::EachEdgeOnce) {
    loaded.notes.emplace_back("OGB's loader adds the reverse of each edge of this data set");
    return has_only_single_edges(loaded.graph) ? Symmetrize::Union : Symmetrize::Mirror;
  }
  if (file.direction == Directedness::Unstated && is_one_way(loaded.graph)) {
    throw InputError(
        "{}: does not say whether it is directed, and under 1% of its edges have their reverse. Set "
        "kernel.graph.symmetrize: true if it lists each undirected edge once, or false if it is directed",
        path);
  }
  // Nothing in an array says that it is directed but PyG's convention.
  if (file.is_edge_list && file.format.starts_with("np") && is_one_way(loaded.graph)) {
    loaded.warnings.push_back(
        fmt::format("under 1% of the edges of {} have their reverse, so messages flow one way, as "
                    "in PyG. If the graph is undirected, set kernel.graph.symmetrize: true",
                    path));
  }
  return Symmetrize::No;
}

void read_into(LoadedGraph& loaded, const GraphConfig& config, int features) {
  if (config.vertices) check_graph_size(config.file, *config.vertices, 0, features);
  GraphFile file = read_graph_file(config.file, config.format);
  loaded.notes = std::move(file.notes);
  loaded.warnings = std::move(file.warnings);
  if (config.vertices) {
    loaded.may_count_from_one =
        !config.first_id && !file.original_ids.empty() && file.original_ids.front() > 0;
    keep_ids(file, static_cast<std::uint32_t>(*config.vertices), config);
  }
  if (file.rows != file.columns) {
    throw InputError("{}: the matrix is {} x {}, and a graph's is square. kernel.graph.vertices: {} pads it",
                     config.file, file.rows, file.columns, std::max(file.rows, file.columns));
  }
  if (file.rows == 0) throw InputError("{}: the graph has no vertices", config.file);
  check_graph_size(config.file, file.rows, file.entries(), features);
  if (!file.original_ids.empty()) note_compaction(file.original_ids, loaded);
  if (file.is_dense) drop_zeros(file, loaded.notes);
  settle_values(file, config, loaded.warnings);

  // A list names the source first, and A has a row for each target.
  if (file.is_edge_list) std::swap(file.row_of, file.column_of);
  loaded.graph = graph_from_entries(file.rows, file.row_of, file.column_of, file.values);
  loaded.graph.original_ids = std::move(file.original_ids);
  if (config.first_id == 1) {
    loaded.graph.original_ids.resize(file.rows);
    std::iota(loaded.graph.original_ids.begin(), loaded.graph.original_ids.end(), 1);
  }
  if (config.symmetrize == Symmetrize::Auto)
    loaded.chosen_symmetrize = follow_file(file, config.file, loaded);
}

}  // namespace

LoadedGraph load_graph(const GraphConfig& config, int features, SelfLoops usual_loops) {
  if (config.self_loops == SelfLoops::Gcn && usual_loops == SelfLoops::Keep) {
    throw InputError(
        "kernel.graph.self_loops: gcn would be ignored, since there is no gcn layer. add puts loops in the "
        "graph");
  }
  const CurrentStep loading(config.generated ? "generating the graph" : "reading the graph");
  LoadedGraph loaded;
  Graph& graph = loaded.graph;
  const auto record = [&](const char* name) {
    loaded.steps.push_back({name, graph.vertices, graph.entries()});
  };
  const auto step = [&](bool wanted, const char* name, Graph (*apply)(const Graph&)) {
    if (!wanted) return;
    graph = apply(graph);
    check_graph_limits(fmt::format("kernel.graph, {}", name), graph.vertices, graph.entries());
    record(name);
  };

  if (config.generated) {
    graph = generate(config.generate, features);
    if (config.symmetrize == Symmetrize::Auto) loaded.chosen_symmetrize = Symmetrize::No;
  } else {
    read_into(loaded, config, features);
  }
  record(config.generated ? "generated" : "read");
  loaded.input_hash = fmt::format("{:016x}", content_hash(graph));
  if (config.self_loops == SelfLoops::Auto) loaded.chosen_self_loops = usual_loops;
  const Symmetrize symmetrize = loaded.chosen_symmetrize.value_or(config.symmetrize);
  const SelfLoops self_loops = loaded.chosen_self_loops.value_or(config.self_loops);
  loaded.has_gcn_loops = self_loops == SelfLoops::Gcn;
  step(config.transpose, "transposed", transposed);
  step(symmetrize == Symmetrize::Union, "symmetrized", symmetrized);
  step(symmetrize == Symmetrize::Mirror, "mirrored", mirrored);
  step(config.deduplicate, "deduplicated", deduplicated);
  step(self_loops == SelfLoops::Add, "self loops added", with_self_loops);
  step(self_loops == SelfLoops::Remove, "self loops removed", without_self_loops);
  return loaded;
}

}  // namespace wsesim
