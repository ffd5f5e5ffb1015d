#include "tools/sweep/list_points.hpp"

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <map>

#include "sim/core/error.hpp"
#include "sim/core/random.hpp"
#include "sim/run/config.hpp"
#include "sim/run/files.hpp"
#include "sim/run/setting_edits.hpp"
#include "sim/run/yaml.hpp"

namespace wsesim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOwnFile = "/proc/self/exe";

// It notices accidents, and is not meant to withstand an attack.
class Hash {
 public:
  Hash& add(std::string_view bytes) {
    for (std::size_t at = 0; at < bytes.size(); at += sizeof state_) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes.data() + at, std::min(sizeof word, bytes.size() - at));
      state_ = mix_bits(state_ ^ word) + 1;
    }
    state_ = mix_bits(state_ + bytes.size());
    return *this;
  }
  std::string text() const { return fmt::format("{:016x}", state_); }

 private:
  std::uint64_t state_ = 1;
};

// Of a file, or of all the files in a folder. Readers go by the extension, so it counts too.
std::string hash_of_contents(const fs::path& path) {
  Hash hash;
  hash.add(path.extension().string());
  if (fs::is_directory(path)) {
    std::vector<fs::path> entries(fs::directory_iterator(path), {});
    std::ranges::sort(entries);
    for (const fs::path& entry : entries) hash.add(entry.filename().string()).add(hash_of_contents(entry));
  } else {
    read_blocks(path, [&](std::string_view block) { hash.add(block); });
  }
  return hash.text();
}

class Identifier {
 public:
  Identifier(const Registry& registry, std::string program_id)
      : registry_(registry), program_id_(std::move(program_id)) {}

  void identify(const Setting& settings, ListedPoint& point) {
    RunConfig config = read_config(settings, registry_);
    // Contents stand in for paths, so that moving a project repeats nothing.
    Setting stored = store_config(config);
    for (const auto& [key, path] : config.files_read) {
      auto [known, is_new] = contents_.try_emplace(path);
      if (is_new) known->second = hash_of_contents(path);
      set_dotted(stored, key, Setting::scalar(known->second));
    }
    point.id = Hash().add(program_id_).add(to_yaml(stored)).text();
    point.width = config.settings.machine.mesh.width;
    point.height = config.settings.machine.mesh.height;
    for (const auto& [key, path] : config.files_written) {
      if (writers_.try_emplace(path, point.id).first->second == point.id) continue;
      throw InputError(
          "{}: several points would write {}. Remove the key, or give each point a path with `zip`", key,
          path);
    }
  }

 private:
  const Registry& registry_;
  std::string program_id_;
  std::map<std::string, std::string> contents_;  // By path, a hash.
  std::map<std::string, std::string> writers_;   // By path, a point's id.
};

}  // namespace

PointList list_points(const SweepFile& sweep, const Registry& registry, const std::string& program_id) {
  PointList list{.keys = sweep.keys()};
  Identifier identifier(registry, program_id);
  for (std::size_t index = 0; index < sweep.size(); ++index) {
    ListedPoint& point = list.points.emplace_back();
    for (const Setting& value : sweep.values(index)) point.values.push_back(value.brief());
    try {
      identifier.identify(sweep.config(index), point);
    } catch (const InputError& error) {
      throw InputError("{}\nThis is at the point {}. Nothing was run.", error.what(), list.describe(point));
    }
  }
  return list;
}

std::string program_path() { return fs::read_symlink(kOwnFile).string(); }

std::string program_id() { return hash_of_contents(kOwnFile); }

}  // namespace wsesim
