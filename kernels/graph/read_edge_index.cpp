// An edge_index as PyG has it, in a .npy file: shape (2, edges), or (edges, 2), with the sources first.
#include "kernels/formats/npy.hpp"
#include "kernels/graph/readers.hpp"
#include "sim/core/error.hpp"

namespace wsesim {

std::vector<std::uint64_t> ends_of(const NpyArray& array, std::vector<std::string>& warnings) {
  const std::string& path = array.name();
  const std::vector<std::uint64_t>& shape = array.shape();
  if (shape.size() != 2 || (shape[0] != 2 && shape[1] != 2)) {
    throw InputError("{}: its shape is {}, but an edge_index has shape (2, edges) or (edges, 2){}", path,
                     array.shape_text(),
                     shape.size() == 2 && shape[0] == shape[1]
                         ? ". Save a dense adjacency matrix with scipy.sparse.save_npz"
                         : "");
  }
  if (shape[0] == 2 && shape[1] == 2) {
    warnings.push_back(fmt::format("{} has shape (2, 2): its first row is taken to be the sources", path));
  }
  std::vector<std::uint64_t> ends(array.size());
  for (std::uint64_t k = 0; k < ends.size(); ++k) {
    ends[k] = array.whole(shape[0] == 2 ? k % 2 * shape[1] + k / 2 : k);
  }
  return ends;
}

bool looks_like_edge_index(const FileLook& look) { return look.start.starts_with("\x93NUMPY"); }

GraphFile read_edge_index(const std::string& path) {
  GraphFile file;
  set_compacted_edges(file, ends_of(read_npy(path), file.warnings), path);
  return file;
}

}  // namespace wsesim
