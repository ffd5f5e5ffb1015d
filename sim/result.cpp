#include "sim/result.hpp"

namespace wsesim {

std::int64_t Result::wavelet_hops() const {
  std::int64_t hops = 0;
  for (const PeCounters& pe : pes) {
    for (const std::int64_t wavelets : pe.link_wavelets) hops += wavelets;
  }
  return hops;
}

std::vector<float> Result::floats(Coord pe, Buffer buffer) const {
  if (buffer.type == Type::F32) {
    const std::span<const float> stored = values(pe, Array<float>{buffer});
    return {stored.begin(), stored.end()};
  }
  std::vector<float> widened;
  for (const Half value : values(pe, Array<Half>{buffer})) widened.push_back(static_cast<float>(value));
  return widened;
}

}  // namespace wsesim
