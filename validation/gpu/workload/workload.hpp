// The work that a GPU is timed on, free of any mapping onto a machine. This room needs only the standard
// library, so that the CUDA program builds it too and both sides compute the same hashes.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "kernels/graph/graph.hpp"

namespace wsesim::gpu {

// With a graph, y = A x. Sums are always kept in f32.
struct AggregationWork {
  int features = 0;
  std::string aggregate;  // sum, mean, max or gcn
  std::string dtype;      // f32 or f16
};

using Cell = std::array<int, 3>;  // The last axis is contiguous in memory.

// One value of a stencil's expressions. Its operands come before it.
struct Term {
  enum Kind : char {
    Constant = 'c',
    Load = 'f',
    Add = '+',
    Subtract = '-',
    Multiply = '*',
    Divide = '/',
    Negate = 'n'
  };

  Kind kind = Constant;
  float constant = 0;
  int field = 0;
  Cell offset{};
  int left = 0;
  int right = 0;
};

// The cells in [begin, end) of `field` become `term`, and the others keep their values.
struct FieldUpdate {
  int field = 0;
  int term = 0;
  Cell begin{};
  Cell end{};
};

// One f32 time step. Every load reads the fields from before it, and reads 0 outside the grid.
struct StencilWork {
  Cell grid{};
  int fields = 0;
  std::vector<Term> terms;
  std::vector<FieldUpdate> updates;

  // Whether the update only hands a field's buffer to another, and so costs nothing.
  bool rotates(const FieldUpdate& update) const;
};

// All that the model knows about a workload.
struct Demand {
  std::string kind;            // aggregation or stencil
  double bytes = 0;            // Each input read once, and each output written once.
  double items = 0;            // Vertices, or cells.
  double reads = 0;            // Entries, or the loads that all cells make.
  double read_bytes = 0;       // Of one of those.
  double popular_sources = 0;  // 2 to the entropy of the entries' sources: fewer, the more skewed.
  double longest_row = 0;
};

// What a Demand and a hash need from a graph. They take a pass over it, which many workloads can share.
struct GraphProfile {
  std::uint64_t hash = 0;
  double vertices = 0;
  double entries = 0;
  double popular_sources = 0;
  double longest_row = 0;
  bool weighted = false;
};

GraphProfile profile_of(const Graph& graph);

Demand demand_of(const GraphProfile& graph, const AggregationWork& work);
Demand demand_of(const StencilWork& work);

// 16 hexadecimal digits. Workloads that give a GPU the same work have the same hash.
std::string hash_of(const GraphProfile& graph, const AggregationWork& work);
std::string hash_of(const StencilWork& work);

}  // namespace wsesim::gpu
