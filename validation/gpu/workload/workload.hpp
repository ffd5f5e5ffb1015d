// The work that a GPU is timed on, free of any mapping onto a machine. This room needs only the standard
// library, so that the CUDA program builds it too and both sides compute the same hashes.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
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

// The sum or the maximum of an f32 grid, and who waits for it: nobody, a kernel that scales the grid by it,
// or the computer, which tests it before it launches more.
enum class Reader { None, Kernel, Computer };
constexpr std::array<std::string_view, 3> kReaderNames{"none", "kernel", "computer"};

struct ReductionWork {
  std::int64_t cells = 0;
  std::string aggregate;  // sum or max
  Reader reader = Reader::None;
};

// The first five are kinds of workload, and have names. The others occur only as parts of one.
enum class DemandKind { Aggregation, Stencil, Reduction, Forward, Training, Dense, Map, Scores, RoundTrip };
constexpr std::array<std::string_view, 5> kWorkloadKinds{"aggregation", "stencil", "reduction", "forward",
                                                         "training"};

inline std::string name_of(DemandKind kind) {
  return std::string(kWorkloadKinds.at(static_cast<std::size_t>(kind)));
}

// All that the model knows about a workload.
struct Demand {
  DemandKind kind = DemandKind::Aggregation;
  double bytes = 0;            // Each input read once, and each output written once.
  double items = 0;            // Vertices, or cells.
  double reads = 0;            // Entries, or the loads that all cells make.
  double read_bytes = 0;       // Of one of those.
  double popular_sources = 0;  // 2 to the entropy of the entries' sources: fewer, the more skewed.
  double longest_row = 0;
  double flops = 0;           // Of a dense product.
  std::vector<Demand> parts;  // What runs after it, one after another. A model's pass is nothing but these.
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
Demand demand_of(const ReductionWork& work);

// 16 hexadecimal digits. Workloads that give a GPU the same work have the same hash.
std::string hash_of(const GraphProfile& graph, const AggregationWork& work);
std::string hash_of(const StencilWork& work);
std::string hash_of(const ReductionWork& work);

}  // namespace wsesim::gpu
