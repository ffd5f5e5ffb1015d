// The raw files of OGB do not say whether a graph is undirected. Its loader looks that up by the data set's
// name, in the column add_inverse_edge of its master.csv files.
#include <filesystem>

#include "kernels/formats/row.hpp"
#include "kernels/graph/readers.hpp"

namespace wsesim {
namespace {

struct DataSet {
  std::string_view name;      // How the loader's folder starts, without punctuation.
  std::string_view download;  // The folder in the zip file.
  bool gets_inverse_edges = false;
  // The sizes of the raw files, by which a folder is known after it has been renamed.
  std::uint64_t vertices = 0;
  std::uint64_t edges = 0;
};

constexpr DataSet kDataSets[] = {
    {"ogbnproducts", "products", true, 2'449'029, 61'859'140},
    {"ogbnproteins", "proteins", true, 132'534, 39'561'252},
    {"ogbnarxiv", "arxiv", false, 169'343, 1'166'243},
    {"ogblddi", "ddi", true, 4267, 1'067'911},
    {"ogblcollab", "collab", true, 235'868, 1'179'052},
    {"ogblppa", "ppassoc", true, 576'289, 21'231'931},
    {"ogblcitation2", "citationv2", false, 2'927'963, 30'387'995},
    {"ogblwikikg2", "wikikgv2", false, 2'500'604, 16'109'182},
    {"ogbgmol", "ogbgmol", true},
    {"ogbgppa", "ogbgppimedium", true},
    {"ogbgcode2", "code2", false},
};

}  // namespace

Directedness ogb_direction(const std::string& raw_folder, const GraphFile& file) {
  std::error_code ignored;
  std::filesystem::path folder =
      (std::filesystem::absolute(raw_folder, ignored) / "").lexically_normal().parent_path();
  if (folder.filename() == "raw") folder = folder.parent_path();
  const std::string name = bare_name(folder.filename().string());
  for (const DataSet& set : kDataSets) {
    if (name.starts_with(set.name) || name == set.download ||
        (file.rows == set.vertices && file.entries() == set.edges)) {
      return set.gets_inverse_edges ? Directedness::EachEdgeOnce : Directedness::AsStored;
    }
  }
  return Directedness::Unstated;
}

}  // namespace wsesim
