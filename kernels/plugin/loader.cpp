#include "kernels/plugin/loader.hpp"

#include <dlfcn.h>
#include <elf.h>

#include <algorithm>
#include <filesystem>

#include "kernels/placement/strategies/strategies.hpp"
#include "kernels/plugin/plugin.hpp"
#include "sim/core/hash.hpp"
#include "sim/run/config/config.hpp"
#include "sim/run/config/presets.hpp"
#include "sim/run/config/setting_edits.hpp"
#include "sim/run/output/files.hpp"

namespace wsesim {
namespace {

constexpr std::size_t kMaxPluginBytes = std::size_t{1} << 30;

void check_is_library(const std::string& path, std::string_view bytes) {
  Elf64_Ehdr header{};
  bytes.copy(reinterpret_cast<char*>(&header), sizeof header);
  if (!bytes.starts_with(ELFMAG) || header.e_type != ET_DYN)
    throw InputError("{} is not a plug-in: expected the .so file that wsesim_add_plugin() builds", path);
  // The table of sections comes last. Opening a file that stops short of its code would be a bus error.
  if (bytes.size() < header.e_shoff + std::size_t{header.e_shnum} * header.e_shentsize)
    throw InputError("{} is cut short. Build or copy it again", path);
}

void check_stamp(const std::string& path, std::string_view bytes) {
  constexpr std::string_view kPrefix = WSESIM_STAMP_PREFIX;
  const std::size_t start = bytes.find(kPrefix);
  std::string_view stamp = start == std::string_view::npos ? "" : bytes.substr(start + kPrefix.size());
  stamp = stamp.substr(0, stamp.find('\0'));
  if (stamp.empty()) throw InputError("{} is not a plug-in: none of its sources has WSESIM_PLUGIN()", path);
  if (stamp == WSESIM_STAMP) return;
  throw InputError(
      "{} was built for another wsesim. Build it again against this one.\n"
      "  the plug-in:  {}\n  this wsesim:  {}",
      path, stamp, WSESIM_STAMP);
}

Plugin open_library(const std::string& path) {
  // Binding every symbol now turns a missing one into an error here, and not into a crash during the run.
  void* library = dlopen(std::filesystem::absolute(path).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = library != nullptr ? dlsym(library, "wsesim_plugin") : nullptr;
  if (entry == nullptr) throw InputError("cannot load {}: {}", path, dlerror());
  Plugin plugin;
  reinterpret_cast<void (*)(Plugin&)>(entry)(plugin);
  if (plugin.kernels.empty() && plugin.placements.empty())
    throw InputError("{} adds neither a kernel nor a placement", path);
  return plugin;
}

// `wsesim describe NAME` finds any of these by its name alone.
std::map<std::string, std::string> names_in_use(const Registry& registry) {
  std::map<std::string, std::string> names;
  RunConfig config(registry);
  for (const auto& key : describe_parameters("", [&](Parameters& p) { config.declare(p); }))
    names[split_key(key.key).front()] = "a group of keys";
  for (const auto& kernel : registry.kernels) names[kernel.name] = "a kernel";
  for (const auto& placement : builtin_strategies()) names[placement.name] = "a placement";
  for (const auto& placement : registry.placements) names[placement.name] = "a placement";
  for (const auto& engine : registry.engines) names[engine.name] = "an engine";
  for (const auto& preset : embedded_presets()) names[std::string(preset.name)] = "a preset";
  return names;
}

void check_names(const std::string& path, const Plugin& plugin, const Registry& registry) {
  std::map<std::string, std::string> names = names_in_use(registry);
  const auto claim = [&](const std::string& name, const std::string& kind) {
    if (name.empty() || name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_-") != std::string::npos)
      throw InputError("{} has {} called '{}', but a name is made of a-z, 0-9, _ and -", path, kind, name);
    const auto [owner, is_new] = names.try_emplace(name, kind);
    if (!is_new)
      throw InputError("{} has {} called '{}', which is already the name of {}", path, kind, name,
                       owner->second);
  };
  for (const KernelType& kernel : plugin.kernels) claim(kernel.name, "a kernel");
  for (const PlacementType& placement : plugin.placements) claim(placement.name, "a placement");
}

}  // namespace

struct PluginLoader::Opened {
  Plugin plugin;
  std::string hash;
};

std::string PluginLoader::operator()(const std::string& path, Registry& registry) const {
  std::shared_ptr<const Opened>& opened = (*opened_)[path];
  if (!opened) {
    const std::string bytes = read_file(path, kMaxPluginBytes);
    check_is_library(path, bytes);
    check_stamp(path, bytes);
    opened = std::make_shared<const Opened>(Opened{open_library(path), Hash().add(bytes).digits()});
  }
  check_names(path, opened->plugin, registry);
  std::ranges::copy(opened->plugin.kernels, std::back_inserter(registry.kernels));
  std::ranges::copy(opened->plugin.placements, std::back_inserter(registry.placements));
  return opened->hash;
}

}  // namespace wsesim
