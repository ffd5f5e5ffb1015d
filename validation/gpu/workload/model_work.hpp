// A GNN model as work for a GPU: its layers, and the nodes and edges that they run over.
#pragma once

#include "validation/gpu/workload/workload.hpp"

namespace wsesim::gpu {

enum class LayerKind { Sage, Gcn, Gin, Gat };

struct LayerWork {
  LayerKind kind = LayerKind::Sage;
  int out = 0;  // Of one head.
  int heads = 1;
  bool relu = true;

  int width() const { return out * heads; }
  // Whether a node is among its own neighbours. A sage layer has a second matrix for it instead.
  bool has_self_loops() const { return kind != LayerKind::Sage; }
};

// The forward pass alone, or a training step that ends with that optimiser.
enum class Pass { Forward, Sgd, Adam };
constexpr std::array<std::string_view, 3> kPassNames{"forward", "sgd", "adam"};

// Sums are always kept in f32.
struct ModelWork {
  int features = 0;
  double density = 1;  // The share of x that is not 0.
  std::vector<LayerWork> layers;
  std::string aggregate = "mean";  // Of the sage layers.
  std::string dtype = "f32";
  Pass pass = Pass::Forward;

  int depth() const { return static_cast<int>(layers.size()); }
  int width_into(int layer) const { return layer == 0 ? features : layers[layer - 1].width(); }
};

// The widths and layers in one word: `1433-sage16-sage7`, or with a density and 8 heads of 4 features
// `1433@0.0127-gat4x8-gat7`. ReLU follows every layer but the last. Parsing throws std::invalid_argument.
std::string layers_text(const ModelWork& work);
ModelWork parse_layers(const std::string& text);

// A sampled batch. Its edges are a Graph over its nodes, with those nearer to the seeds first.
struct Sample {
  std::vector<std::uint32_t> within;  // How many nodes are at most 0, 1, ... hops from a seed.
  std::vector<std::uint32_t> vertex;  // Each node's row of x.
};

// The size of a model's work. Layer k reads nodes[k] rows and entries[k] entries, and writes nodes[k + 1].
struct Extent {
  std::vector<double> nodes;
  std::vector<double> entries;
  double popular_sources = 0;
  bool is_sampled = false;
};

// `sample` is empty for a whole graph.
Extent extent_of(const Graph& graph, const GraphProfile& profile, const Sample& sample, int depth);
std::string hash_of(const GraphProfile& graph, const Sample& sample, const ModelWork& work);

// Why the CUDA program cannot run this model. Empty if it can.
std::string why_not_timed(const ModelWork& work);

}  // namespace wsesim::gpu
