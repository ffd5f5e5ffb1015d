// Finds a program's files from their text alone, since a sweep must know each point's inputs before it
// compiles any.
#include <algorithm>
#include <filesystem>
#include <set>

#include "kernels/csl/runtime/keys.hpp"
#include "sim/run/output/files.hpp"

namespace wsesim::csl {
namespace {

namespace fs = std::filesystem;

using Paths = std::vector<fs::path>;

std::vector<std::string_view> parts_of(std::string_view text, std::string_view separators) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0, end = 0; start <= text.size(); start = end + 1) {
    end = std::min(text.find_first_of(separators, start), text.size());
    parts.push_back(text.substr(start, end - start));
  }
  return parts;
}

// Any string may be a module's name, since a name can be passed on before it is imported.
Paths named_in_csl(const fs::path& file, const std::vector<std::string>& import_paths) {
  Paths named;
  const std::string text = read_file(file);
  for (const std::string_view part : parts_of(text, "\"\n")) {
    if (part.ends_with(".csl")) named.push_back(file.parent_path() / part);
    if (!part.starts_with('<') || !part.ends_with('>')) continue;
    const std::string bare(part.substr(1, part.size() - 2));
    for (const fs::path folder : import_paths)
      named.insert(named.end(), {folder / bare, folder / (bare + ".csl")});
  }
  return named;
}

Paths named_in_python(const fs::path& file, const fs::path& script_folder) {
  Paths named;
  const std::string text = read_file(file);
  for (const std::string_view line : parts_of(text, "\n")) {
    if (line.find("import ") == std::string_view::npos) continue;
    for (const std::string_view word : parts_of(line, " \t\r,")) {
      std::string module(word);
      std::ranges::replace(module, '.', '/');
      if (!module.starts_with('/')) named.push_back(script_folder / (module + ".py"));
    }
  }
  return named;
}

void gather(const fs::path& file, std::set<fs::path>& found,
            const std::function<Paths(const fs::path&)>& named_in) {
  std::error_code absent;
  if (!fs::is_regular_file(file, absent) || !found.insert(file.lexically_normal()).second) return;
  for (const fs::path& next : named_in(file)) gather(next.lexically_normal(), found, named_in);
}

}  // namespace

std::map<std::string, std::string> Keys::inputs() const {
  std::map<std::string, std::string> by_key;
  const auto add = [&](const char* stem, std::set<fs::path> files, const fs::path& but) {
    files.erase(but.lexically_normal());
    int number = 0;
    for (const fs::path& file : files) by_key[stem + std::to_string(++number)] = file;
  };
  std::set<fs::path> sources;
  gather(layout, sources, [&](const fs::path& file) { return named_in_csl(file, import_paths); });
  add("kernel.source", sources, layout);
  if (host.empty()) return by_key;

  by_key["kernel.host"] = host[0];
  std::set<fs::path> read;
  gather(host[0], read,
         [&](const fs::path& file) { return named_in_python(file, fs::path(host[0]).parent_path()); });
  for (const std::string& word : host) {
    const fs::path file = word.substr(word.starts_with('-') ? word.find('=') + 1 : 0);
    if (file.is_absolute()) gather(file, read, [](const fs::path&) { return Paths{}; });
  }
  add("kernel.host_input", read, host[0]);
  return by_key;
}

}  // namespace wsesim::csl
