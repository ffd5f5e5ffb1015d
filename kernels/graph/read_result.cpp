// The graph that output.graph has stored in a run's HDF5 file: compressed rows, already preprocessed.
#include <algorithm>
#include <cmath>

#include "kernels/graph/limits.hpp"
#include "kernels/graph/readers.hpp"
#include "sim/core/error.hpp"
#include "sim/run/output/file_kinds.hpp"
#include "sim/run/output/hdf5_reader.hpp"

namespace wsesim {

bool looks_like_result(const FileLook& look) {
  return look.start.starts_with("\x89HDF") && result_kind().recognises(look.path);
}

GraphFile read_result_graph(const std::string& path) {
  const Hdf5Reader result(path);
  if (!result.has("/graph")) throw InputError("{}: holds no graph. A run stores one with output.graph", path);
  const auto length = [&](const char* dataset) {
    const std::vector<std::uint64_t> shape = result.shape(dataset);
    return shape.size() == 1 ? shape[0] : 0;
  };
  const std::uint64_t vertices = length("/graph/original_ids");
  const std::uint64_t entries = length("/graph/indices");
  check_graph_size(path, vertices, entries);
  const auto require = [&](bool holds) {
    if (!holds) throw InputError("{}: the arrays under /graph do not make a graph", path);
  };
  require(vertices > 0 && length("/graph/indptr") == vertices + 1 && length("/graph/data") == entries);

  const std::vector<std::int64_t> starts = result.integers("/graph/indptr");
  const std::vector<std::int64_t> sources = result.integers("/graph/indices");
  require(starts.front() == 0 && std::ranges::is_sorted(starts) && starts.back() == std::ssize(sources));
  GraphFile file;
  file.rows = file.columns = static_cast<std::uint32_t>(vertices);
  for (std::uint32_t row = 0; row < file.rows; ++row) {
    for (std::int64_t entry = starts[row]; entry < starts[row + 1]; ++entry) {
      require(sources[entry] >= 0 && sources[entry] < file.rows);
      file.add(row, static_cast<std::uint32_t>(sources[entry]));
    }
  }
  const std::vector<float> values = result.floats("/graph/data");
  require(values.size() == sources.size() &&
          std::ranges::all_of(values, [](float v) { return std::isfinite(v); }));
  file.values.assign(values.begin(), values.end());

  const std::vector<std::int64_t> ids = result.integers("/graph/original_ids");
  file.original_ids.assign(ids.begin(), ids.end());
  require(std::ranges::adjacent_find(file.original_ids, std::greater_equal{}) == file.original_ids.end());
  if (file.original_ids.back() + 1 == vertices) file.original_ids.clear();
  return file;
}

}  // namespace wsesim
