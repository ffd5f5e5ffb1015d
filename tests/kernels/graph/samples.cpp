#include "tests/kernels/graph/samples.hpp"

#include <archive.h>
#include <archive_entry.h>
#include <fmt/core.h>
#include <zlib.h>

#include "sim/core/text.hpp"
#include "tests/support/numpy_bytes.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {

std::string zipped(const std::vector<std::pair<std::string, std::string>>& members) {
  const ScratchFolder scratch;
  archive* zip = archive_write_new();
  archive_write_set_format_zip(zip);
  archive_write_open_filename(zip, scratch.path("a.zip").c_str());
  for (const auto& [name, bytes] : members) {
    archive_entry* entry = archive_entry_new();
    archive_entry_set_pathname(entry, name.c_str());
    archive_entry_set_filetype(entry, AE_IFREG);
    archive_entry_set_size(entry, std::ssize(bytes));
    archive_write_header(zip, entry);
    archive_write_data(zip, bytes.data(), bytes.size());
    archive_entry_free(entry);
  }
  archive_write_free(zip);
  return scratch.read("a.zip");
}

std::string gzipped(const std::string& bytes) {
  const ScratchFolder scratch;
  gzFile file = gzopen(scratch.path("a.gz").c_str(), "wb");
  gzwrite(file, bytes.data(), static_cast<unsigned>(bytes.size()));
  gzclose(file);
  return scratch.read("a.gz");
}

std::string scipy_bytes(const std::string& layout, const std::vector<int>& first,
                        const std::vector<int>& second, const std::vector<double>& data) {
  const auto list = [](const char* descr, const auto& values) {
    return npy_bytes(descr, fmt::format("({},)", values.size()), values);
  };
  return zipped({{layout == "coo" ? "row.npy" : "indptr.npy", list("<i4", first)},
                 {layout == "coo" ? "col.npy" : "indices.npy", list("<i4", second)},
                 {"format.npy", npy_bytes<char>("|S3", "()", {layout.begin(), layout.end()})},
                 {"shape.npy", list("<i8", std::vector<std::int64_t>{2, 3})},
                 {"data.npy", list("<f8", data)}});
}

std::string entries_text(const GraphFile& file) {
  std::vector<std::string> entries;
  for (std::uint64_t k = 0; k < file.entries(); ++k) {
    entries.push_back(fmt::format("{},{}", file.row_of[k], file.column_of[k]));
    if (!file.values.empty()) entries.back() += fmt::format("={}", file.values[k]);
  }
  return join(entries, " ");
}

std::string entries_text(const Graph& graph) {
  GraphFile file;
  for (std::uint32_t row = 0; row < graph.vertices; ++row) {
    for (const VertexId source : graph.sources_of(row)) file.add(row, index_of(source));
  }
  file.values.assign(graph.weights.begin(), graph.weights.end());
  return entries_text(file);
}

}  // namespace wsesim::testing
