#include "kernels/gnn/mappings/bands/stage.hpp"

namespace wsesim::layers {

Contents float_contents(Type type, std::function<void(Coord, std::span<float>)> fill) {
  if (type == Type::F32) return Contents::generated<float>(std::move(fill));
  return Contents::generated<Half>([fill = std::move(fill)](Coord at, std::span<Half> stored) {
    std::vector<float> values(stored.size());
    fill(at, values);
    std::ranges::transform(values, stored.begin(), [](float value) { return Half(value); });
  });
}

HostCopy copy_by_band(const Setup& setup, const Bands& bands,
                      const std::function<std::int64_t(int, int)>& values) {
  const Mesh mesh = setup.machine.mesh;
  HostCopy copy{mesh, std::vector<Words>(mesh.size())};
  for (int y = 0; y < mesh.height; ++y) {
    Words part;
    for (int x = 0; x < bands.columns(); ++x) {
      if (bands.seat_at(x) == 0)
        part = {part.end(),
                link_words(setup.machine, setup.plan.dtype(), values(bands.features_at(x).count(), y))};
      copy.parts[mesh.index({x, y})] = part;
    }
  }
  return copy;
}

}  // namespace wsesim::layers
