// From the keys under kernel.graph to a preprocessed graph, with a record of everything done to it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/graph/generate.hpp"
#include "kernels/graph/graph.hpp"

namespace wsesim {

class Parameters;

enum class Symmetrize { Auto, No, Union, Mirror };
// Gcn leaves the graph as Keep does, and has each gcn layer give every vertex a loop of its own.
enum class SelfLoops { Auto, Keep, Add, Remove, Gcn };

// As a config spells them.
std::string name_of(Symmetrize symmetrize);
std::string name_of(SelfLoops self_loops);

struct GraphConfig {
  std::string file;
  std::string format;                    // Empty: by the file's name and first bytes.
  std::optional<std::int64_t> vertices;  // If set, the file's ids are kept as they are.
  std::optional<std::int64_t> first_id;  // The id of the first of those vertices.
  bool weighted = false;
  bool generated = false;  // Whether `generate` is used in place of `file`.
  GeneratorConfig generate;
  bool transpose = false;
  Symmetrize symmetrize = Symmetrize::Auto;
  bool deduplicate = false;
  SelfLoops self_loops = SelfLoops::Auto;

  void declare(Parameters& p);
};

struct GraphStep {
  std::string name;  // "read", "generated", "symmetrized", ...
  std::uint32_t vertices = 0;
  std::uint64_t entries = 0;
};

struct LoadedGraph {
  Graph graph;
  std::vector<GraphStep> steps;  // The size after each step; the last is that of `graph`.
  std::vector<std::string> notes;
  std::vector<std::string> warnings;
  std::string input_hash;  // content_hash() before preprocessing, as 16 hexadecimal digits.
  // What the two keys became, if they were `auto`.
  std::optional<Symmetrize> chosen_symmetrize;
  std::optional<SelfLoops> chosen_self_loops;
  bool has_gcn_loops = false;  // self_loops is, or became, Gcn.
  // The ids are kept, none is 0, and first_id is not given. So row 0 of a table may be vertex 0's or vertex
  // 1's.
  bool may_count_from_one = false;
};

// `features` is the width of each vertex's vector, which counts towards the limits. `usual_loops` is what
// `self_loops: auto` means for the kernel.
LoadedGraph load_graph(const GraphConfig& config, int features = 1, SelfLoops usual_loops = SelfLoops::Keep);

}  // namespace wsesim
