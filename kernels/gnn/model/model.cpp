#include "kernels/gnn/model/model.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "kernels/formats/npy.hpp"
#include "kernels/gnn/model/inputs.hpp"
#include "sim/core/error.hpp"
#include "sim/core/parameters.hpp"
#include "sim/core/text.hpp"

namespace wsesim::layers {
namespace {

constexpr std::size_t kMostLayers = 16;
constexpr std::int64_t kMostWeights = 250'000'000;

std::string layer_name(std::size_t index) { return fmt::format("layer{}", index + 1); }

std::vector<LayerConfig> read_layers(const Setting& list) {
  if (list.kind != Setting::Kind::List || list.items.empty() || list.items.size() > kMostLayers)
    throw InputError("expected a list of 1 to {} layers, as in [{{type: sage, out: 16}}]", kMostLayers);
  std::vector<LayerConfig> layers(list.items.size());
  layers.back().relu = false;
  for (std::size_t index = 0; index < layers.size(); ++index)
    read_parameters(list.items[index], layer_name(index), [&](Parameters& p) { layers[index].declare(p); });
  return layers;
}

Setting store_layers(std::vector<LayerConfig>& layers) {
  if (layers.empty()) return {};
  Setting list = Setting::list();
  for (LayerConfig& layer : layers)
    list.items.push_back(store_parameters([&](Parameters& p) { layer.declare(p); }));
  return list;
}

// Seeded values are uniform within 1 / sqrt(in), as PyTorch's linear layers start.
std::vector<float> load_values(const Aggregation& work, const Layer& layer, const std::string& file,
                               const std::vector<std::uint64_t>& shape, std::uint64_t stream) {
  std::vector<float> values;
  if (file.empty()) {
    const Random noise(work.seed, stream);
    const float scale = 1 / std::sqrt(static_cast<float>(layer.in));
    values.resize(shape.front() * (shape.size() > 1 ? shape.back() : 1));
    if (!layer.is_seeded()) return values;
    for (std::size_t index = 0; index < values.size(); ++index) values[index] = scale * noise.noise_at(index);
  } else {
    values =
        read_npy_floats(file, shape, shape.size() > 1 ? "(the layer's out, its in)" : "(the layer's out)");
    require_range(work, values,
                  fmt::format("kernel.layers: {}: the {}", file, shape.size() > 1 ? "weight" : "bias"));
  }
  if (work.dtype == Type::F16) {
    for (float& value : values) value = static_cast<float>(Half(value));
  }
  return values;
}

void check_weight_count(int features, const std::vector<LayerConfig>& configs) {
  std::int64_t weights = 0;
  for (const LayerConfig& config : configs) {
    weights += std::int64_t{Layer{config}.matrices()} * std::exchange(features, config.out) * config.out;
  }
  if (weights > kMostWeights) {
    throw InputError(
        "kernel.layers: a model has at most {} weights. Every row of the mesh must hold them all",
        with_commas(kMostWeights));
  }
}

}  // namespace

void LayerConfig::declare(Parameters& p) {
  p.choice("type", type, {"sage", "gcn"},
           "sage: W (A h) + W_self h + b, with A as in `aggregate`. gcn: W (D^-1/2 A D^-1/2 h) + b.");
  std::optional<std::int64_t> width;
  if (out > 0) width = out;
  p.optional_integer("out", width, {1, 65536}, "features", "Width of the layer's output. Required.");
  p.require(width.has_value(), "out", "is required: the width of the layer's output");
  out = static_cast<int>(width.value_or(0));
  p.choice("order", order, {"auto", "aggregate_first", "transform_first"},
           "auto: whichever is estimated to be faster.");
  p.flag("relu", relu, "Whether ReLU follows. By default it follows every layer but the last.");
  p.path("weight", weight_file, "A .npy matrix [out, in] for the neighbours, in place of seeded noise.");
  p.only_if(type == LayerType::Sage, "type is sage",
            [&] { p.path("self_weight", self_weight_file, "The same for the vertex itself."); });
  p.path("bias", bias_file,
         "A .npy vector [out]. Without it, the bias is seeded noise, or none if the layer has weight files.");
}

void declare_layers(Parameters& p, std::vector<LayerConfig>& layers) {
  p.add({"layers", "list of maps", "", "Run a model's forward pass, in place of one aggregation.",
         [&](const Setting& list) { layers = read_layers(list); }, [&] { return store_layers(layers); }});
  // Only the walk that describes keys enters here. It lists those of an item, and finds the files that a run
  // reads.
  p.only_if(false, "it is in an item of layers", [&] {
    LayerConfig defaults;
    if (layers.empty()) p.group("layers[]", [&] { defaults.declare(p); });
    for (std::size_t index = 0; index < layers.size(); ++index)
      p.group(layer_name(index), [&] { layers[index].declare(p); });
  });
}

SelfLoops usual_loops(const std::vector<LayerConfig>& layers, bool is_sampled) {
  const auto gcn_layers = std::ranges::count(layers, LayerType::Gcn, &LayerConfig::type);
  if (gcn_layers == 0) return SelfLoops::Keep;
  return gcn_layers == std::ssize(layers) && !is_sampled ? SelfLoops::Add : SelfLoops::Gcn;
}

Model::Model(const Aggregation& aggregation, const std::vector<LayerConfig>& configs) : work(aggregation) {
  check_weight_count(work.features, configs);
  std::uint64_t stream = 0x7700;
  for (const LayerConfig& config : configs) {
    Layer layer{config, layers.empty() ? work.features : layers.back().out};
    const auto out = static_cast<std::uint64_t>(layer.out);
    const std::vector<std::uint64_t> shape{out, static_cast<std::uint64_t>(layer.in)};
    layer.weights.push_back(load_values(work, layer, layer.weight_file, shape, stream++));
    if (layer.type == LayerType::Sage)
      layer.weights.push_back(load_values(work, layer, layer.self_weight_file, shape, stream++));
    layer.bias = load_values(work, layer, layer.bias_file, {out}, stream++);
    if (layer.type == LayerType::Gcn && degrees.empty())
      degrees = gcn_degrees(work.graph, work.has_gcn_loops);
    layers.push_back(std::move(layer));
  }
}

// A sampled gcn row is scaled up to the size of the whole one, so that its expected value stays the same.
std::vector<Term> Model::terms(int layer, const Batch& batch, std::uint32_t node) const {
  const std::span<const Batch::Edge> edges = batch.edges_of(node);
  const std::uint32_t vertex = batch.vertex[node];
  const bool has_own_loop = adds_loop(layer);
  // The layer's own loop takes the place of any in the graph.
  const auto counts = [&](Batch::Edge edge) {
    const std::uint32_t source = batch.vertex[edge.source];
    return source != Batch::kPadding && !(has_own_loop && source == vertex);
  };
  const auto normalized = [&](double weight, std::uint32_t source) {
    const double product = degrees[vertex] * degrees[source];
    return product == 0 ? 0 : weight / std::sqrt(product);
  };
  const auto drawn = static_cast<double>(std::ranges::count_if(edges, counts));
  const RowLoops loops =
      has_own_loop && vertex != Batch::kPadding ? loops_of(work.graph, vertex) : RowLoops{};
  std::vector<Term> result;
  for (const Batch::Edge edge : edges) {
    if (!counts(edge)) {
      if (batch.is_forest) result.push_back({edge.source, 0});
    } else if (layers[layer].type == LayerType::Sage) {
      result.push_back({edge.source, edge.weight / (work.aggregator == Aggregator::Mean ? drawn : 1)});
    } else {
      const auto neighbors = static_cast<double>(work.graph.in_degree(vertex) - loops.count);
      result.push_back({edge.source, normalized(edge.weight, batch.vertex[edge.source]) * neighbors / drawn});
    }
  }
  if (has_own_loop)
    result.push_back({node, vertex == Batch::kPadding ? 0 : normalized(loops.weight, vertex)});
  return result;
}

void Model::read_x(const Batch& batch, std::uint32_t node, int first, std::span<float> values) const {
  if (batch.vertex[node] != Batch::kPadding) work.read_x(batch.vertex[node], first, values);
}

}  // namespace wsesim::layers
