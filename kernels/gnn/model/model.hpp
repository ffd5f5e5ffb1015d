// A GCN or GraphSAGE model, before any thought of where it runs. With h the input of a layer and A h its
// aggregation, the output is `W (A h) + b` for gcn and `W (A h) + W_self h + b` for sage, and then ReLU.
#pragma once

#include <optional>
#include <string>

#include "kernels/gnn/model/aggregation.hpp"
#include "kernels/graph/load.hpp"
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

  // Otherwise the layer has only the values that its files give, and the others are 0.
  bool is_seeded() const { return weight_file.empty() && self_weight_file.empty(); }
  bool has_bias() const { return is_seeded() || !bias_file.empty(); }

  void declare(Parameters& p);
};

void declare_layers(Parameters& p, std::vector<LayerConfig>& layers);

// What `self_loops: auto` means for these layers. A loop in the graph would reach sage layers too, and a
// sample might not draw it.
SelfLoops usual_loops(const std::vector<LayerConfig>& layers, bool is_sampled);

// A layer's matrices, by their place in Layer::weights.
constexpr int kNeighborWeight = 0;
constexpr int kSelfWeight = 1;

struct Layer : LayerConfig {
  int in = 0;
  std::vector<std::vector<float>> weights;  // Each is [out, in]. Like the bias, they are rounded to `dtype`.
  std::vector<float> bias;

  int matrices() const { return type == LayerType::Sage ? 2 : 1; }
};

struct Term {
  std::uint32_t source = 0;  // A node.
  double coefficient = 0;
};

struct Model {
  // Reads or seeds the weights. `work` has the graph, x, the types and sage's aggregator, and must outlive
  // this.
  Model(const Aggregation& work, const std::vector<LayerConfig>& configs);

  const Aggregation& work;
  std::vector<Layer> layers;
  std::vector<double> degrees;  // Of each vertex, if there is a gcn layer.

  int depth() const { return static_cast<int>(layers.size()); }
  // A layer has outputs for the nodes within this many hops of a seed, and inputs for one hop more.
  int output_hops(int layer) const { return depth() - 1 - layer; }
  // Whether a layer's terms have one more than the batch's edges: the node's own.
  bool adds_loop(int layer) const { return work.has_gcn_loops && layers[layer].type == LayerType::Gcn; }
  // What a layer adds up for a node. In a tree every node has equally many, so those of padding are there as
  // 0.
  std::vector<Term> terms(int layer, const Batch& batch, std::uint32_t node) const;
  // A node's features from `first` on. Padding leaves `values` as they are.
  void read_x(const Batch& batch, std::uint32_t node, int first, std::span<float> values) const;
};

}  // namespace wsesim::layers
