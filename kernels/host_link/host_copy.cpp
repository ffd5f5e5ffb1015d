#include "kernels/host_link/host_copy.hpp"

#include <algorithm>
#include <cmath>

namespace wsesim {

Words Words::after(std::int64_t dropped) const {
  const std::int64_t kept_first = std::max(first, dropped);
  return end() > kept_first ? Words{kept_first - dropped, end() - kept_first} : Words{};
}

std::int64_t link_words(const Machine& machine, Type type, std::int64_t elements) {
  const bool packs = bytes_of(type) == 2 && machine.host_link.packs_16_bit_values;
  return packs ? divide_up<std::int64_t>(elements, 2) : elements;
}

HostCopy HostCopy::of_words(Mesh mesh, const std::function<std::int64_t(Coord)>& words) {
  HostCopy copy{mesh};
  for (std::size_t index = 0; index < mesh.size(); ++index) {
    const Coord at = mesh.coord(index);
    copy.parts.push_back({at.x == 0 ? 0 : copy.parts.back().end(), words(at)});
  }
  return copy;
}

HostCopy HostCopy::of_arrays(const Program& program, const std::function<double(const ArrayImage&)>& share) {
  double exact = 0;  // Summed over the PEs so far, so that fractions of a word are not lost.
  return of_words(program.mesh(), [&](Coord at) {
    const std::int64_t before = std::llround(exact);
    for (const ArrayImage& array : program.image(at).arrays) {
      exact += share(array) *
               static_cast<double>(link_words(program.machine(), array.buffer.type, array.buffer.size));
    }
    return std::llround(exact) - before;
  });
}

std::int64_t HostCopy::row_words(int y) const {
  std::int64_t words = 0;
  for (int x = 0; x < mesh.width; ++x) words = std::max(words, parts[mesh.index({x, y})].end());
  return words;
}

}  // namespace wsesim
