// Seeded fuzzing of the readers. WSESIM_MUTATIONS sets the mutations of each sample, for longer runs under
// sanitizers.
#include <algorithm>

#include "sim/core/error.hpp"
#include "tests/kernels/graph/samples.hpp"
#include "tests/support/numpy_bytes.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim {
namespace {

using namespace testing;

std::string mutated(std::string bytes, Random& random) {
  const std::vector<std::string> splices{
      "\n", "\r", " ", ",", ";", "\t", "\"", "#", "%",          "-",
      ".",  "0",  "1", "7", "(", ")",  "'",  "e", "4294967296", "18446744073709551615"};
  for (std::uint64_t left = 1 + random.below(3); left > 0 && !bytes.empty(); --left) {
    const std::size_t at = random.below(bytes.size());
    const std::string& splice = splices[random.below(splices.size())];
    switch (random.below(6)) {
      case 0: bytes[at] = static_cast<char>(random.next()); break;
      case 1: bytes.erase(at, 1 + random.below(4)); break;
      case 2: bytes.insert(at, splice); break;
      case 3: bytes.insert(at, bytes.substr(random.below(bytes.size()), 8)); break;
      case 4: bytes.replace(at, splice.size(), splice); break;
      default: bytes.resize(at);
    }
  }
  return bytes;
}

bool is_consistent(const GraphFile& file) {
  return file.column_of.size() == file.entries() &&
         (file.values.empty() || file.values.size() == file.entries()) &&
         (file.original_ids.empty() || file.original_ids.size() == file.rows) &&
         std::ranges::all_of(file.row_of, [&](std::uint32_t row) { return row < file.rows; }) &&
         std::ranges::all_of(file.column_of, [&](std::uint32_t column) { return column < file.columns; });
}

TEST_CASE("a mutated file is either read as a consistent matrix or refused by name") {
  const std::vector<std::pair<std::string, std::string>> samples{
      {"a.mtx", "%%MatrixMarket matrix coordinate real symmetric\n% c\n4 4 3\n1 1 .5\n3 1 -2\n4 2 1e3\n"},
      {"b.mtx", "%%MatrixMarket matrix array real skew-symmetric\n3 3\n1\n2\n3\n"},
      {"c.txt", "# Nodes: 4 Edges: 3\n# src\tdst\n1\t20\n20\t3\n3\t400\n"},
      {"d.csv", "A title\n,\"source\",target,weight\n0,1,2,0.5\n1,2,3,4\n"},
      {"e.graph", "3 2 11 1\n1 2 5\n1 1 5 3 6\n1 2 6\n"},
      {"f.txt.gz", gzipped("0 1\n1 2\n2 0\n")},
      {"g.npy", npy_bytes<std::int32_t>("<i4", "(2, 3)", {0, 1, 0, 2, 2, 1}, true)},
      {"h.npz", scipy_bytes("csr", {0, 1, 3}, {1, 0, 2}, {5, 7, 9})},
      {"i.edgelist", "% sym\n% 2 3 3\n1 2 {'weight': 2.5, 'a': 1}\n2 3 {}\n"},
      {"j.txt", "3 2\n2\n1 3\n2\n"},
      {"k.npz", zipped({{"edge_index.npy", npy_bytes<std::int32_t>("<i4", "(2, 3)", {0, 1, 0, 2, 2, 1})}})},
      {"edge.csv", "0,1\n1,2\n0,1\n"},
  };
  const char* wanted = std::getenv("WSESIM_MUTATIONS");
  const int mutations = wanted != nullptr ? std::stoi(wanted) : 300;
  const ScratchFolder scratch;
  scratch.write("num-node-list.csv", "3\n2\n");
  scratch.write("num-edge-list.csv", "2\n1\n");
  Random random(1);
  for (const auto& [name, bytes] : samples) {
    CHECK(read_graph_file(scratch.write(name, bytes)).entries() > 0);
    int refusals = 0;
    for (int mutation = 0; mutation < mutations; ++mutation) {
      try {
        CHECK(is_consistent(read_graph_file(scratch.write(name, mutated(bytes, random)))));
      } catch (const InputError& error) {
        CHECK(std::string(error.what()).starts_with(scratch.path(name)));
        ++refusals;
      }
    }
    CHECK(refusals > 0);
  }
}

}  // namespace
}  // namespace wsesim
