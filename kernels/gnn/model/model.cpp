#include "kernels/gnn/model/model.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/formats/npy.hpp"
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
std::vector<float> load_values(const Aggregation& work, const std::string& file,
                               const std::vector<std::uint64_t>& shape, int in, std::uint64_t stream) {
  std::vector<float> values;
  if (file.empty()) {
    const Random noise(work.seed, stream);
    const float scale = 1 / std::sqrt(static_cast<float>(in));
    values.resize(shape.front() * (shape.size() > 1 ? shape.back() : 1));
    for (std::size_t index = 0; index < values.size(); ++index) values[index] = scale * noise.noise_at(index);
  } else {
    values =
        read_npy_floats(file, shape, shape.size() > 1 ? "(the layer's out, its in)" : "(the layer's out)");
  }
  for (float& value : values) {
    const float rounded = work.dtype == Type::F16 ? static_cast<float>(Half(value)) : value;
    if (!std::isfinite(rounded)) throw InputError("{}: {} is too large for kernel.dtype", file, value);
    value = rounded;
  }
  return values;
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
  p.path("bias", bias_file, "A .npy vector [out], in place of seeded noise.");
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

Model::Model(const Aggregation& aggregation, const std::vector<LayerConfig>& configs) : work(aggregation) {
  std::uint64_t stream = 0x7700;
  std::int64_t weights = 0;
  for (const LayerConfig& config : configs) {
    Layer layer{config, layers.empty() ? work.features : layers.back().out};
    weights += std::int64_t{layer.matrices()} * layer.in * layer.out;
    if (weights > kMostWeights) {
      throw InputError(
          "kernel.layers: a model has at most {} weights. Every row of the mesh must hold them all",
          with_commas(kMostWeights));
    }
    const auto out = static_cast<std::uint64_t>(layer.out);
    const std::vector<std::uint64_t> shape{out, static_cast<std::uint64_t>(layer.in)};
    layer.weights.push_back(load_values(work, layer.weight_file, shape, layer.in, stream++));
    if (layer.type == LayerType::Sage)
      layer.weights.push_back(load_values(work, layer.self_weight_file, shape, layer.in, stream++));
    layer.bias = load_values(work, layer.bias_file, {out}, layer.in, stream++);
    layers.push_back(std::move(layer));
  }
}

// A sampled gcn row is scaled up to the size of the whole one, so that its expected value stays the same.
std::vector<double> Model::coefficients(int layer, const Batch& batch, std::uint32_t node) const {
  const std::span<const Batch::Edge> edges = batch.edges_of(node);
  const auto is_real = [&](Batch::Edge edge) { return batch.vertex[edge.source] != Batch::kPadding; };
  const auto degree = [&](std::uint32_t of) {
    return static_cast<double>(work.graph.in_degree(batch.vertex[of]));
  };
  const auto drawn = static_cast<double>(std::ranges::count_if(edges, is_real));
  std::vector<double> result;
  for (const Batch::Edge edge : edges) {
    if (!is_real(edge)) {
      result.push_back(0);
    } else if (layers[layer].type == LayerType::Sage) {
      result.push_back(edge.weight / (work.aggregator == Aggregator::Mean ? drawn : 1));
    } else {
      const double degrees = degree(node) * degree(edge.source);
      result.push_back(degrees == 0 ? 0 : edge.weight / std::sqrt(degrees) * degree(node) / drawn);
    }
  }
  return result;
}

void Model::read_x(const Batch& batch, std::uint32_t node, int first, std::span<float> values) const {
  if (batch.vertex[node] != Batch::kPadding) work.read_x(batch.vertex[node], first, values);
}

}  // namespace wsesim::layers
