#include "tools/sweep/sweep_folder.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <nlohmann/json.hpp>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/run/output/files.hpp"

namespace wsesim {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ListedPoint, id, values, width, height)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PointList, keys, points, check_only)

namespace {

constexpr const char* kListName = "sweep.json";
constexpr std::array<std::string_view, 5> kStatusNames{"ok", "does_not_fit", "deadlock", "error", "missing"};

std::string point_file(const std::string& id, bool check_only) {
  return fmt::format("points/{}{}.h5", id, check_only ? ".check" : "");
}

}  // namespace

std::string PointList::describe(const ListedPoint& point) const {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < keys.size(); ++i) parts.push_back(keys[i] + "=" + point.values.at(i));
  return join(parts);
}

std::string PointList::describe(const ListedPoint& point, const PointRecord& record) const {
  return fmt::format("{} at {}{}{}", name_of(record.status), describe(point),
                     record.message.empty() ? "" : ": ", record.message.substr(0, record.message.find('\n')));
}

std::string name_of(Status status) { return std::string(kStatusNames[static_cast<int>(status)]); }

std::string tally(const std::vector<Status>& statuses) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < kStatusNames.size(); ++i) {
    const std::int64_t count = std::ranges::count(statuses, static_cast<Status>(i));
    if (count > 0) parts.push_back(fmt::format("{} {}", with_commas(count), kStatusNames[i]));
  }
  return parts.empty() ? "none" : join(parts);
}

std::string SweepFolder::path(const std::string& name) const {
  return (std::filesystem::path(path_) / name).string();
}

void SweepFolder::prepare(const PointList& list) const {
  make_folder(path("points"));
  remove_abandoned_drafts(path_);
  remove_abandoned_drafts(path("points"));
  const std::string text =
      nlohmann::json(list).dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  if (!std::filesystem::exists(path(kListName)) || read_file(path(kListName)) != text)
    write_file(path(kListName), kind_starting_with("a list of points", "{\n \"check_only\""), text);
}

PointList SweepFolder::read_list() const {
  if (!std::filesystem::exists(path(kListName))) {
    throw InputError("{} has no {}, so it is not a folder that `wsesim sweep -o` made", path_, kListName);
  }
  try {
    return nlohmann::json::parse(read_file(path(kListName))).get<PointList>();
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{} is damaged ({}). Running the sweep again mends it", path(kListName), error.what());
  }
}

PointRecord SweepFolder::read(const std::string& id, bool check_only) const {
  PointRecord record = read_named(point_file(id, false));
  const bool answers_check = record.status == Status::Ok || record.status == Status::DoesNotFit;
  return check_only && !answers_check ? read_named(point_file(id, true)) : record;
}

PointRecord SweepFolder::read_named(const std::string& name) const {
  if (!std::filesystem::exists(path(name))) return {};
  PointRecord record{.file = name};
  try {
    for (Figure& figure : read_hdf5_figures(path(name))) {
      const std::string* text = std::get_if<std::string>(&figure.value);
      if (text != nullptr && figure.key == "status") {
        const auto known = std::ranges::find(kStatusNames, *text);
        if (known != kStatusNames.end()) record.status = static_cast<Status>(known - kStatusNames.begin());
      } else if (text != nullptr && figure.key == "message") {
        record.message = *text;
      } else {
        record.figures.push_back(std::move(figure));
      }
    }
  } catch (const InputError&) {
    return {.message = name + " is damaged"};
  }
  return record;
}

void SweepFolder::save(const std::string& id, bool check_only, Status status, const std::string& message,
                       Hdf5Writer& file) const {
  file.add(Figure{"status", name_of(status)});
  file.add(Figure{"message", message});
  // The name is a hash of ours, so even a damaged file is ours.
  file.save(path(point_file(id, check_only)), {"a point", [](const std::string& /*path*/) { return true; }});
}

}  // namespace wsesim
