#include "sim/run/config/plugin_list.hpp"

#include <filesystem>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {

void PluginList::declare(Parameters& p, Registry& registry) {
  const auto read_all = [&](const Setting& given) {
    if (given.kind == Setting::Kind::Empty) return;
    if (given.kind != Setting::Kind::List) return read(given, registry);
    for (const Setting& item : given.items) read(item, registry);
  };
  p.add({.key = "plugins",
         .type = "list of paths",
         .description = "Shared libraries with your own kernels and placements. A stored config has each as "
                        "{file, hash}, and another build then draws a warning.",
         .read = read_all,
         .write = [this] { return stored(); }});
}

void PluginList::read(const Setting& item, Registry& registry) {
  if (!registry.add_plugin) throw InputError("this command takes no plug-ins");
  const Setting* file = item.kind == Setting::Kind::Map ? item.find("file") : &item;
  const Setting* hash = item.kind == Setting::Kind::Map ? item.find("hash") : nullptr;
  if (file == nullptr || (file != &item && item.items.size() != (hash != nullptr ? 2 : 1)))
    throw InputError("expected a path, or {{file: PATH, hash: HASH}}, not {}", item.brief());
  Entry entry{.file = file->as_path(), .expected_hash = hash != nullptr ? lower_case(hash->as_text()) : ""};
  entry.hash = registry.add_plugin(entry.file, registry);
  entries_.push_back(std::move(entry));
}

Setting PluginList::stored() const {
  if (entries_.empty()) return {};
  Setting list = Setting::list();
  for (const Entry& entry : entries_) {
    Setting& item = list.items.emplace_back(Setting::map());
    item.set("file", Setting::scalar(entry.file));
    item.set("hash", Setting::scalar(entry.hash));
  }
  return list;
}

std::map<std::string, std::string> PluginList::files() const {
  std::map<std::string, std::string> files;
  for (std::size_t i = 0; i < entries_.size(); ++i)
    files[fmt::format("plugins.{}.file", i)] = entries_[i].file;
  return files;
}

void PluginList::add_to(Report& report) const {
  for (std::size_t i = 0; i < entries_.size(); ++i) {
    const Entry& entry = entries_[i];
    const std::string name = std::filesystem::path(entry.file).filename().string();
    report.lines.push_back({"Plug-in", fmt::format("{}, with hash {}", name, entry.hash)});
    report.add(fmt::format("plugins.{}.name", i), name, "", "The name of a plug-in's file.");
    report.add(fmt::format("plugins.{}.hash", i), entry.hash, "", "A fingerprint of that file.");
    if (entry.expected_hash.empty() || entry.expected_hash == entry.hash) continue;
    report.warnings.push_back(
        fmt::format("{} is not the build that the config records: its hash is {}, not {}. Results may differ",
                    entry.file, entry.hash, entry.expected_hash));
  }
}

}  // namespace wsesim
