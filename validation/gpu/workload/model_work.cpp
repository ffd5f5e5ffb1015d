#include "validation/gpu/workload/model_work.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>
#include <stdexcept>

namespace wsesim::gpu {
namespace {

constexpr std::array<std::string_view, 4> kKindNames{"sage", "gcn", "gin", "gat"};
constexpr int kWidest = 65536;
constexpr std::size_t kMostLayers = 16;

bool skip(std::istream& in, char mark) { return !in.eof() && in.peek() == mark && in.get() == mark; }

}  // namespace

std::string layers_text(const ModelWork& work) {
  std::ostringstream text;
  text << work.features;
  if (work.density < 1) text << '@' << work.density;
  for (const LayerWork& layer : work.layers) {
    text << '-' << kKindNames.at(static_cast<std::size_t>(layer.kind)) << layer.out;
    if (layer.heads > 1) text << 'x' << layer.heads;
  }
  return text.str();
}

ModelWork parse_layers(const std::string& text) {
  const auto require = [&](bool holds) {
    if (!holds) throw std::invalid_argument("'" + text + "' is not a model such as 1433-sage16-sage7");
  };
  std::istringstream in(text);
  const auto width = [&] {
    int value = 0;
    require(in >> value && value > 0 && value <= kWidest);
    return value;
  };
  ModelWork work{.features = width()};
  if (skip(in, '@')) require(in >> work.density && work.density > 0 && work.density <= 1);
  while (skip(in, '-')) {
    std::string name;
    while (in.peek() >= 'a' && in.peek() <= 'z') name += static_cast<char>(in.get());
    const auto kind = std::ranges::find(kKindNames, name) - kKindNames.begin();
    require(kind < std::ssize(kKindNames));
    LayerWork layer{static_cast<LayerKind>(kind), width()};
    if (layer.kind == LayerKind::Gat && skip(in, 'x')) layer.heads = width();
    require(layer.heads <= kWidest / layer.out);
    work.layers.push_back(layer);
  }
  require(in.eof() && !work.layers.empty() && work.layers.size() <= kMostLayers);
  work.layers.back().relu = false;
  return work;
}

Extent extent_of(const Graph& graph, const GraphProfile& profile, const Sample& sample, int depth) {
  Extent extent{.popular_sources = profile.popular_sources, .is_sampled = !sample.within.empty()};
  for (int hops = depth; hops >= 0; --hops) {
    const std::uint32_t nodes = extent.is_sampled ? sample.within.at(hops) : graph.vertices;
    extent.nodes.push_back(nodes);
    if (hops < depth) extent.entries.push_back(static_cast<double>(graph.row_start[nodes]));
  }
  return extent;
}

// Which values of x are 0 is left out, and their share counts to a hundredth of a percent.
std::string hash_of(const GraphProfile& graph, const Sample& sample, const ModelWork& work) {
  Hash hash;
  hash.add(graph.hash).add(work.features).add(std::llround(work.density * 1e4));
  for (const std::uint32_t nodes : sample.within) hash.add(nodes);
  for (const std::uint32_t vertex : sample.vertex) hash.add(vertex);
  for (const LayerWork& layer : work.layers) {
    hash.add(kKindNames.at(static_cast<std::size_t>(layer.kind))).add(layer.out).add(layer.heads);
    hash.add(layer.relu ? "relu" : "");
    if (layer.kind == LayerKind::Sage) hash.add(work.aggregate);
  }
  return hash.add(work.dtype).add(kPassNames.at(static_cast<std::size_t>(work.pass))).digits();
}

std::string why_not_timed(const ModelWork& work) {
  for (const LayerWork& layer : work.layers) {
    if (layer.kind == LayerKind::Sage && work.aggregate != "mean" && work.aggregate != "sum")
      return "the CUDA program's sage layers take only a mean or a sum";
    if (layer.heads > 1 && layer.out % 8 != 0)
      return "the CUDA program needs a multiple of 8 features in each of several heads";
  }
  return "";
}

}  // namespace wsesim::gpu
