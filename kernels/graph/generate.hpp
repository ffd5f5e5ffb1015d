// Seeded random graphs. generate.cpp compiles alone, with or without OpenMP, and gives the same graph either
// way.
#pragma once

#include "kernels/graph/graph.hpp"

namespace wsesim {

enum class GraphModel { Rmat, Uniform, Sbm };

struct GeneratorConfig {
  GraphModel model = GraphModel::Rmat;
  std::int64_t vertices = 0;
  std::int64_t entries = 0;
  std::int64_t seed = 1;
  bool shuffle = true;  // rmat and sbm: permute the ids, which otherwise give the structure away.
  double a = 0.57;      // rmat: the chances of the top left, top right and bottom left quarter.
  double b = 0.19;
  double c = 0.19;
  std::int64_t blocks = 16;  // sbm: communities of equal size,
  double inside = 0.9;       // and the chance that a draw stays within one.
};

// A directed, unweighted graph of exactly `entries` distinct entries, self loops among them. A request that
// cannot be met throws std::invalid_argument with the reason.
Graph generate_graph(const GeneratorConfig& config);

}  // namespace wsesim
