// The registry of graph formats.
#include "kernels/graph/graph_file.hpp"

#include <algorithm>
#include <array>
#include <filesystem>

#include "kernels/formats/input_file.hpp"
#include "kernels/graph/limits.hpp"
#include "kernels/graph/readers.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

struct Format {
  const char* name;
  bool (*recognises)(const FileLook&);
  GraphFile (*read)(const std::string& path);
};

// The first that recognises a file reads it.
constexpr std::array kFormats{
    Format{"ogb", looks_like_ogb, read_ogb},
    Format{"npy", looks_like_edge_index, read_edge_index},
    Format{"npz", looks_like_scipy, read_scipy},
    Format{"mtx", looks_like_matrix_market, read_matrix_market},
    Format{"metis", looks_like_metis, read_metis},
    Format{"edges", [](const FileLook&) { return true; }, read_edge_list},
};

FileLook look_at(const std::string& path) {
  std::filesystem::path name = lower_case(path);
  if (name.extension() == ".gz") name.replace_extension();
  FileLook look{.path = path, .extension = name.extension().string()};
  std::error_code ignored;
  const auto status = std::filesystem::status(path, ignored);
  // A pipe can be read only once.
  if (is_other(status)) throw InputError("{}: is not a regular file, so its format must be given", path);
  if (!is_directory(status)) InputFile(path).read_onto(look.start, 4096);
  return look;
}

const Format& choose_format(const std::string& path, const std::string& name) {
  if (name.empty()) {
    const FileLook look = look_at(path);
    return *std::ranges::find_if(kFormats, [&](const Format& format) { return format.recognises(look); });
  }
  for (const Format& format : kFormats) {
    if (format.name == lower_case(name)) return format;
  }
  throw InputError("'{}' is not a graph format. {}", name, suggest(name, graph_format_names()));
}

}  // namespace

std::vector<std::string> graph_format_names() {
  std::vector<std::string> names;
  for (const Format& format : kFormats) names.emplace_back(format.name);
  return names;
}

GraphFile read_graph_file(const std::string& path, const std::string& format) {
  const Format& chosen = choose_format(path, format);
  GraphFile file = chosen.read(path);
  check_graph_size(path, std::max(file.rows, file.columns), file.entries());
  file.format = chosen.name;
  return file;
}

}  // namespace wsesim
