#include "kernels/csl/runtime/build.hpp"

#include <filesystem>

#include "sim/core/embedded_file.hpp"
#include "sim/core/error.hpp"
#include "sim/run/output/files.hpp"

namespace wsesim {

std::vector<EmbeddedFile> embedded_csl_library();

namespace csl {
namespace {

namespace fs = std::filesystem;

// Nearly all of the 4,176 bytes that the least program takes on a WSE-3.
constexpr int kCopyLibraryBytes = 4096;
constexpr std::size_t kLongestSource = std::size_t{64} << 20;

std::optional<std::string> read_library(const std::string& path) {
  constexpr std::string_view kBefore1 = "memcpy_multi/";  // The folder's name before SDK 1.0.
  const std::string name = path.starts_with(kBefore1) ? "memcpy/" + path.substr(kBefore1.size()) : path;
  for (const EmbeddedFile& file : embedded_csl_library()) {
    if (std::string(file.name) + ".csl" == name) return std::string(file.text);
  }
  return std::nullopt;
}

// A file below the folder has a relative name.
std::string name_from(const std::string& folder, const fs::path& path) {
  const fs::path relative = path.lexically_relative(folder);
  return relative.empty() || *relative.begin() == ".." ? path : relative;
}

Options options_of(const Keys& keys, Sources& sources, bool reads_files) {
  Options options{.file = name_from(sources.folder, keys.layout),
                  .arch = keys.arch == "wse2" ? Arch::Wse2 : Arch::Wse3,
                  .fp16_format = keys.fp16_format,
                  .params = keys.params,
                  .colors = keys.colors,
                  .offsets = {keys.fabric_offsets[0], keys.fabric_offsets[1]},
                  .runtime_bytes = keys.memcpy ? kCopyLibraryBytes : 0,
                  .read_library = read_library,
                  .limits = keys.limits,
                  .profiles = keys.profile};
  for (const auto& [name, address] : keys.sections)
    options.section_addresses[name] = static_cast<int>(address);
  if (!keys.fabric_dims.empty()) options.fabric = Mesh{keys.fabric_dims[0], keys.fabric_dims[1]};
  for (const std::string& folder : keys.import_paths)
    options.import_paths.push_back(name_from(sources.folder, folder));
  options.read_file = [&sources, reads_files](const std::string& name) -> std::optional<std::string> {
    const fs::path path = fs::path(sources.folder) / name;
    if (std::error_code absent; reads_files && fs::is_regular_file(path, absent))
      sources.texts.try_emplace(name, read_file(path, kLongestSource));
    const auto found = sources.texts.find(name);
    return found != sources.texts.end() ? std::optional(found->second) : std::nullopt;
  };
  return options;
}

}  // namespace

Build::Build(Keys given, const Machine& machine, const std::optional<Sources>& stored)
    : keys(std::move(given)),
      sources(stored ? *stored : Sources{fs::current_path()}),
      compiled(options_of(keys, sources, !stored), machine) {
  if (keys.fabric_dims.empty()) return;
  const Mesh rectangle = compiled.rectangle();
  const Mesh needed{keys.fabric_offsets[0] + rectangle.width, keys.fabric_offsets[1] + rectangle.height};
  if (needed.width <= keys.fabric_dims[0] && needed.height <= keys.fabric_dims[1]) return;
  throw FitError(
      "the rectangle of {} x {} PEs does not fit the fabric of {} x {}. At its offsets it needs {} x {}",
      rectangle.width, rectangle.height, keys.fabric_dims[0], keys.fabric_dims[1], needed.width,
      needed.height);
}

std::string Build::path_of(const std::string& source_name) const {
  return (fs::path(sources.folder) / source_name).lexically_normal();
}

}  // namespace csl
}  // namespace wsesim
