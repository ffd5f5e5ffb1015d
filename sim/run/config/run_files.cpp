#include "sim/run/config/run_files.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "sim/core/error.hpp"
#include "sim/core/hash.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/setting_edits.hpp"
#include "sim/run/output/files.hpp"

namespace wsesim {
namespace {

namespace fs = std::filesystem;

// An origin is "file:line", or has no colon if it is no file.
void gather_origins(const Setting& setting, std::set<std::string>& files) {
  if (const std::size_t colon = setting.origin.rfind(':'); colon != std::string::npos)
    files.insert(setting.origin.substr(0, colon));
  for (const Setting& item : setting.items) gather_origins(item, files);
}

bool is_or_holds(const fs::path& input, fs::path output) {
  for (std::error_code absent; output.has_relative_path(); output = output.parent_path()) {
    if (fs::equivalent(input, output, absent)) return true;
  }
  return false;
}

}  // namespace

void RunFiles::protect_inputs(const std::string& key, const std::string& output) const {
  if (std::error_code absent; !fs::exists(output, absent)) return;
  const auto protect = [&](const std::string& input, std::string_view role) {
    if (!is_or_holds(input, fs::absolute(output))) return;
    throw InputError("{}: it would replace {} ({}), which this run reads", key, printable(output), role);
  };
  for (const auto& [role, input] : read) protect(input, role);
  for (const std::string& input : configs) protect(input, "a config");
}

RunFiles files_of(const Setting& settings, const Declaration& declare,
                  std::map<std::string, std::string> plugins) {
  RunFiles files{.read = std::move(plugins)};
  gather_origins(settings, files.configs);
  for (const ParameterDescription& key : describe_parameters("", declare)) {
    if (key.type != "path" || key.default_value.empty()) continue;
    const bool is_written = key.key.starts_with("output.") || key.key.ends_with(".export");
    (is_written ? files.written : files.read)[key.key] = key.default_value;
  }
  std::map<fs::path, std::string> writers;
  for (const auto& [key, path] : files.written) {
    files.protect_inputs(key, path);
    std::error_code unreachable;  // Writing will say why.
    const fs::path real = fs::weakly_canonical(path, unreachable);
    const auto [first, is_new] = writers.try_emplace(unreachable ? fs::path(path) : real, key);
    if (!is_new) throw InputError("{}: {} is also written as {}", key, path, first->second);
  }
  return files;
}

void remove_outputs(Setting& config, const RunFiles& files) {
  for (const char* recording : {"output.timeline", "output.waveform"}) set_dotted(config, recording, {});
  for (const auto& [key, path] : files.written) set_dotted(config, key, {});
}

bool can_be_hashed(const std::string& path) {
  std::error_code absent;
  return fs::is_regular_file(path, absent) || fs::is_directory(path, absent);
}

std::string hash_of_contents(const std::string& path) {
  Hash hash;
  hash.add(fs::path(path).extension().string());
  if (fs::is_directory(path)) {
    std::vector<fs::path> entries(fs::directory_iterator(path), {});
    std::ranges::sort(entries);
    std::erase_if(entries, [](const fs::path& entry) { return !can_be_hashed(entry); });
    for (const fs::path& entry : entries) hash.add(entry.filename().string()).add(hash_of_contents(entry));
    return hash.digits();
  }
  read_blocks(path, [&](std::string_view block) {
    // By words, since a graph may have gigabytes.
    for (std::uint64_t word = 0; block.size() >= sizeof word; block.remove_prefix(sizeof word)) {
      std::memcpy(&word, block.data(), sizeof word);
      hash.add(word);
    }
    hash.add(block);
  });
  return hash.digits();
}

}  // namespace wsesim
