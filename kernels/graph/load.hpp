// From the keys under kernel.graph to a preprocessed graph, with a record of everything done to it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kernels/graph/generate.hpp"
#include "kernels/graph/graph.hpp"

namespace wsesim {

class Parameters;

enum class SelfLoops { Keep, Add, Remove };

struct GraphConfig {
  std::string file;
  std::string format;                    // Empty: by the file's name and first bytes.
  std::optional<std::int64_t> vertices;  // If set, the file's ids are kept as they are.
  bool weighted = false;
  bool generated = false;  // Whether `generate` is used in place of `file`.
  GeneratorConfig generate;
  bool transpose = false;
  bool symmetrize = false;
  bool deduplicate = false;
  SelfLoops self_loops = SelfLoops::Keep;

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
};

// `features` is the width of each vertex's vector, which counts towards the limits.
LoadedGraph load_graph(const GraphConfig& config, int features = 1);

}  // namespace wsesim
