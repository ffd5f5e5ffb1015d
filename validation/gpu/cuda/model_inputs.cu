#include <algorithm>
#include <cmath>
#include <numeric>

#include "validation/gpu/cuda/model_inputs.cuh"

namespace wsesim::gpu {
namespace {

std::vector<int> rows_of_entries(const Graph& graph) {
  std::vector<int> rows;
  for (std::uint32_t row = 0; row < graph.vertices; ++row) rows.resize(graph.row_start[row + 1], row);
  return rows;
}

std::unique_ptr<SparseMatrix> transpose(const Graph& graph, std::uint32_t columns) {
  Graph result{columns, std::vector<std::uint64_t>(columns + 1), graph.sources, graph.weights};
  for (const VertexId source : graph.sources) ++result.row_start[index_of(source) + 1];
  std::partial_sum(result.row_start.begin(), result.row_start.end(), result.row_start.begin());
  std::vector<std::uint64_t> next = result.row_start;
  std::vector<int> mirror(graph.entries());
  for (std::uint32_t row = 0; row < graph.vertices; ++row) {
    for (auto entry = graph.row_start[row]; entry < graph.row_start[row + 1]; ++entry) {
      const std::uint64_t place = next[index_of(graph.sources[entry])]++;
      result.sources[place] = VertexId{row};
      result.weights[place] = graph.weights[entry];
      mirror[place] = static_cast<int>(entry);
    }
  }
  return std::make_unique<SparseMatrix>(std::move(result), mirror);
}

// As in PyG, gcn and gat have exactly one loop a node, while gin adds the node to whatever its row has.
Graph layer_matrix(const Graph& graph, std::uint32_t rows, LayerKind kind, bool mean) {
  Graph matrix{.vertices = rows};
  const auto add = [&](std::uint32_t source, float weight) {
    matrix.sources.push_back(VertexId{source});
    matrix.weights.push_back(weight);
  };
  for (std::uint32_t row = 0; row < rows; ++row) {
    for (auto entry = graph.row_start[row]; entry < graph.row_start[row + 1]; ++entry) {
      const std::uint32_t source = index_of(graph.sources[entry]);
      if (source != row || kind == LayerKind::Sage || kind == LayerKind::Gin)
        add(source, graph.weight(entry) / (mean ? graph.in_degree(row) : 1));
    }
    if (kind != LayerKind::Sage) add(row, 1);
    matrix.row_start.push_back(matrix.entries());
  }
  const auto degree = [&](std::uint32_t node) { return node < rows ? matrix.in_degree(node) : 1.0; };
  for (std::uint32_t row = 0; row < rows && kind == LayerKind::Gcn; ++row) {
    for (auto entry = matrix.row_start[row]; entry < matrix.row_start[row + 1]; ++entry)
      matrix.weights[entry] /= std::sqrt(degree(row) * degree(index_of(matrix.sources[entry])));
  }
  return matrix;
}

bool takes_mean(const ModelWork& work, int layer) {
  return work.layers[layer].kind == LayerKind::Sage && work.aggregate == "mean";
}

}  // namespace

SparseMatrix::SparseMatrix(Graph of, const std::vector<int>& mirrored)
    : graph(std::move(of)),
      device(graph),
      weights(graph.weights),
      start(std::vector<int>(graph.row_start.begin(), graph.row_start.end())),
      longest_first(device.longest_first),
      row_of(rows_of_entries(graph)),
      mirror(mirrored) {}

ModelGraphs::ModelGraphs(const Graph& graph, const Sample& sample) : graph_(graph), vertices_(sample.vertex) {
  while (vertices_.size() < graph.vertices) vertices_.push_back(vertices_.size());
}

bool ModelGraphs::needs_weights(const ModelWork& work, int layer, bool transposed) const {
  return !graph_.weights.empty() || work.layers[layer].kind == LayerKind::Gcn ||
         (transposed && takes_mean(work, layer));
}

SparseMatrix& ModelGraphs::kept(const std::string& key, bool transposed, std::uint32_t columns,
                                const std::function<Graph()>& make) {
  std::unique_ptr<SparseMatrix>& matrix = matrices_[key + (transposed ? " transposed" : "")];
  if (!matrix) {
    matrix = transposed ? transpose(kept(key, false, columns, make).graph, columns)
                        : std::make_unique<SparseMatrix>(make());
  }
  return *matrix;
}

SparseMatrix& ModelGraphs::adjacency(const ModelWork& work, const Extent& extent, int layer,
                                     bool transposed) {
  const auto rows = static_cast<std::uint32_t>(extent.nodes[layer + 1]);
  const auto columns = static_cast<std::uint32_t>(extent.nodes[layer]);
  const LayerKind kind = work.layers[layer].kind;
  const bool mean = takes_mean(work, layer);
  const std::string key = std::to_string(static_cast<int>(kind)) + (mean ? " mean " : " ") +
                          std::to_string(rows) + " " + std::to_string(columns);
  return kept(key, transposed, columns, [&] { return layer_matrix(graph_, rows, kind, mean); });
}

SparseMatrix& ModelGraphs::sparse_x(const ModelWork& work, bool transposed) {
  const std::string key = "x " + std::to_string(work.features) + " " + std::to_string(work.density);
  return kept(key, transposed, work.features, [&] {
    Graph x{.vertices = graph_.vertices};
    for (const std::uint32_t vertex : vertices_) {
      for (int feature = 0; feature < work.features; ++feature) {
        const float value = x_at(vertex, feature, work.features, work.density);
        if (value == 0) continue;
        x.sources.push_back(static_cast<VertexId>(feature));
        x.weights.push_back(value);
      }
      x.row_start.push_back(x.entries());
    }
    return x;
  });
}

ModelInputs::ModelInputs(ModelGraphs& all_graphs, const ModelWork& model, const Extent& sizes)
    : graphs(all_graphs), work(model), extent(sizes), labels(static_cast<std::size_t>(extent.nodes.back())) {
  Random random(3);
  for (int& label : labels) label = static_cast<int>(random.below(work.layers.back().width()));
  for (int layer = 0; layer < work.depth(); ++layer) {
    const LayerWork& own = work.layers[layer];
    ParameterValues& values = parameters.emplace_back();
    const auto seed = [&](ParameterValues::Which which, std::size_t rows, double scale) {
      values.of[which].resize(rows * own.width());
      for (double& value : values.of[which])
        value = __half2float(__double2half(scale * (2 * random.unit() - 1)));
    };
    const int in = work.width_into(layer);
    const double scale = 2 / std::sqrt(in * (layer == 0 ? work.density : 1));
    // Where a row is summed, smaller weights keep a hub within the range of f16.
    const SparseMatrix& matrix = graphs.adjacency(work, extent, layer);
    const bool sums = own.kind == LayerKind::Gin || (own.kind == LayerKind::Sage && !takes_mean(work, layer));
    const double longest = matrix.graph.in_degree(matrix.device.longest_first[0]);
    seed(ParameterValues::Weight, in, sums ? scale / std::sqrt(1 + 4 * longest) : scale);
    if (own.kind == LayerKind::Sage) seed(ParameterValues::SelfWeight, in, scale);
    seed(ParameterValues::Bias, 1, 0.05);
    if (own.kind == LayerKind::Gat) seed(ParameterValues::AttentionVectors, 2, 2 / std::sqrt(own.out));
  }
}

}  // namespace wsesim::gpu
