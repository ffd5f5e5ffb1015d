#include "tools/sweep/list_points.hpp"

#include <filesystem>
#include <map>

#include "sim/core/error.hpp"
#include "sim/core/hash.hpp"
#include "sim/run/config/config.hpp"
#include "sim/run/config/setting_edits.hpp"
#include "sim/run/config/yaml.hpp"

namespace wsesim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kOwnFile = "/proc/self/exe";

class Identifier {
 public:
  Identifier(const Registry& registry, std::string program_id)
      : registry_(registry), program_id_(std::move(program_id)) {}

  void identify(const Setting& settings, ListedPoint& point) {
    RunConfig config = read_config(settings, registry_);
    // Contents stand in for paths, so that moving a project repeats nothing.
    Setting stored = store_config(config);
    for (const auto& [key, path] : config.files.read) {
      auto [known, is_new] = contents_.try_emplace(path);
      if (is_new) known->second = hash_of_contents(path);
      set_dotted(stored, key, Setting::scalar(known->second));
    }
    point.id = Hash().add(program_id_).add(to_yaml(stored)).digits();
    point.width = config.settings.machine.mesh.width;
    point.height = config.settings.machine.mesh.height;
    for (const auto& [key, path] : config.files.written) {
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
