// What scipy.sparse.save_npz writes: the arrays format, shape and data, with indptr and indices for CSR and
// CSC, or row and col for COO.
#include "kernels/formats/cells.hpp"
#include "kernels/formats/npy.hpp"
#include "kernels/graph/limits.hpp"
#include "kernels/graph/readers.hpp"
#include "sim/core/error.hpp"

namespace wsesim {
namespace {

void expect_size(const NpyArray& array, std::uint64_t size) {
  if (array.size() != size) throw InputError("{}: has {} elements, not {}", array.name(), array.size(), size);
}

std::vector<std::uint32_t> indices_below(const NpyArray& array, std::uint64_t count, std::uint64_t bound) {
  expect_size(array, count);
  std::vector<std::uint32_t> indices(count);
  for (std::uint64_t k = 0; k < count; ++k) {
    const std::uint64_t index = array.whole(k);
    if (index >= bound) throw InputError("{}: element {} is {}, not below {}", array.name(), k, index, bound);
    indices[k] = static_cast<std::uint32_t>(index);
  }
  return indices;
}

// The row of each entry of a CSR matrix, or the column in a CSC one.
std::vector<std::uint32_t> expand_offsets(const NpyArray& offsets, std::uint64_t entries,
                                          std::uint32_t side) {
  expect_size(offsets, side + std::uint64_t{1});
  std::vector<std::uint32_t> indices;
  bool rises = offsets.whole(0) == 0 && offsets.whole(side) == entries;
  for (std::uint32_t index = 0; rises && index < side; ++index) {
    const std::uint64_t end = offsets.whole(index + 1);
    rises = end >= indices.size() && end <= entries;
    if (rises) indices.resize(end, index);
  }
  if (!rises) throw InputError("{}: does not rise from 0 to the {} entries", offsets.name(), entries);
  return indices;
}

}  // namespace

bool looks_like_scipy(const FileLook& look) {
  return look.start.starts_with("PK\x03\x04") || look.extension == ".npz";
}

GraphFile read_scipy(const std::string& path) {
  const std::map<std::string, NpyArray> arrays = read_npz(path);
  const auto array = [&](const char* name) -> const NpyArray& {
    if (const auto found = arrays.find(name); found != arrays.end()) return found->second;
    throw InputError(
        "{}: has no array '{}', so it is not a matrix from scipy.sparse.save_npz. Unpack a zip "
        "file, and save an edge_index as .npy",
        path, name);
  };
  const std::string layout = array("format").text();
  if (layout != "csr" && layout != "csc" && layout != "coo") {
    throw InputError("{}: its layout {} is not csr, csc or coo. Save matrix.tocsr()", path, excerpt(layout));
  }
  const NpyArray& shape = array("shape");
  expect_size(shape, 2);
  const NpyArray& data = array("data");
  const std::uint64_t entries = data.size();
  check_graph_limits(path, std::max(shape.whole(0), shape.whole(1)), entries);

  GraphFile file{.rows = static_cast<std::uint32_t>(shape.whole(0)),
                 .columns = static_cast<std::uint32_t>(shape.whole(1))};
  if (layout == "coo") {
    file.row_of = indices_below(array("row"), entries, file.rows);
    file.column_of = indices_below(array("col"), entries, file.columns);
  } else if (layout == "csr") {
    file.row_of = expand_offsets(array("indptr"), entries, file.rows);
    file.column_of = indices_below(array("indices"), entries, file.columns);
  } else {
    file.row_of = indices_below(array("indices"), entries, file.rows);
    file.column_of = expand_offsets(array("indptr"), entries, file.columns);
  }
  file.values.resize(entries);
  for (std::uint64_t k = 0; k < entries; ++k) file.values[k] = data.real(k);
  return file;
}

}  // namespace wsesim
