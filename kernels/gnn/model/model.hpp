// A GCN or GraphSAGE model, before any thought of where it runs. With h the input of a layer and A h its
// aggregation, the output is `W (A h) + b` for gcn and `W (A h) + W_self h + b` for sage, and then ReLU.
#pragma once

#include <optional>
#include <string>

#include "kernels/gnn/model/aggregation.hpp"
#include "kernels/sampling/batch.hpp"

namespace wsesim {
class Parameters;
}

namespace wsesim::layers {

enum class LayerType { Sage, Gcn };
enum class Order { Auto, AggregateFirst, TransformFirst };

// One item of kernel.layers.
struct LayerConfig {
  LayerType type = LayerType::Sage;
  int out = 0;
  Order order = Order::Auto;
  bool relu = true;
  std::string weight_file;
  std::string self_weight_file;
  std::string bias_file;

  void declare(Parameters& p);
};

void declare_layers(Parameters& p, std::vector<LayerConfig>& layers);

// A layer's matrices, by their place in Layer::weights.
constexpr int kNeighborWeight = 0;
constexpr int kSelfWeight = 1;

struct Layer : LayerConfig {
  int in = 0;
  std::vector<std::vector<float>> weights;  // Each is [out, in]. Like the bias, they are rounded to `dtype`.
  std::vector<float> bias;

  int matrices() const { return type == LayerType::Sage ? 2 : 1; }
};

struct Model {
  // Reads or seeds the weights. `work` has the graph, x, the types and sage's aggregator, and must outlive
  // this.
  Model(const Aggregation& work, const std::vector<LayerConfig>& configs);

  const Aggregation& work;
  std::vector<Layer> layers;

  int depth() const { return static_cast<int>(layers.size()); }
  // A layer has outputs for the nodes within this many hops of a seed, and inputs for one hop more.
  int output_hops(int layer) const { return depth() - 1 - layer; }
  // What each of a node's edges is multiplied by in a layer. Padding gets 0.
  std::vector<double> coefficients(int layer, const Batch& batch, std::uint32_t node) const;
  // A node's features from `first` on. Padding leaves `values` as they are.
  void read_x(const Batch& batch, std::uint32_t node, int first, std::span<float> values) const;
};

}  // namespace wsesim::layers
