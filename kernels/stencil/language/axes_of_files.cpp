#include <filesystem>

#include "kernels/formats/npy.hpp"
#include "kernels/stencil/language/workload_keys.hpp"

namespace wsesim::stencil {
namespace {

std::optional<int> axis_of_file(const std::string& path, const std::vector<int>& grid) {
  std::error_code absent;
  const auto most_bytes = 4096 + 16 * static_cast<std::uintmax_t>(std::ranges::max(grid));
  if (std::filesystem::file_size(path, absent) > most_bytes) return std::nullopt;
  const NpyArray array = read_npy(path);
  std::vector<int> axes;
  for (int axis = 0; axis < std::ssize(grid); ++axis) {
    const auto length = static_cast<std::uint64_t>(grid[axis]);
    const bool has_place =
        array.shape().size() == 1 || (array.shape().size() == grid.size() && array.shape()[axis] == length);
    if (has_place && array.size() == length) axes.push_back(axis);
  }
  return axes.size() == 1 && !std::ranges::equal(array.shape(), grid) ? std::optional(axes[0]) : std::nullopt;
}

}  // namespace

WorkloadKeys with_axes_of_files(WorkloadKeys keys) {
  for (Setting& input : keys.inputs.items) {
    const Setting* values = input.kind == Setting::Kind::Scalar && keys.initial.kind == Setting::Kind::Map
                                ? keys.initial.find(input.text)
                                : nullptr;
    if (values == nullptr || !names_npy_file(*values)) continue;
    if (const std::optional<int> axis = axis_of_file(values->text, keys.grid)) {
      Setting along = Setting::map();
      along.set(input.text, Setting::scalar(kAxisNames[*axis])).origin = input.origin;
      input = along;
    }
  }
  return keys;
}

}  // namespace wsesim::stencil
