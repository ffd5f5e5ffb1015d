// Figures as JSON. It is apart from figures.cpp because the library is slow to compile.
#include <nlohmann/json.hpp>

#include "sim/run/config/setting_edits.hpp"
#include "sim/run/output/figures.hpp"

namespace wsesim {

namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& document, int indent) {
  return document.dump(indent, ' ', false, Json::error_handler_t::replace) + (indent < 0 ? "" : "\n");
}

// The names within `chosen` and `phases` keep their dots.
std::vector<std::string> path_of(const std::string& key) {
  for (const std::string group : {"chosen", "phases"}) {
    if (key.starts_with(group + ".")) return {group, key.substr(group.size() + 1)};
  }
  return split_key(key);
}

}  // namespace

std::string to_json(const std::vector<Figure>& figures, int indent) {
  Json document;
  for (const Figure& figure : figures) {
    Json* node = &document;
    for (const std::string& part : path_of(figure.key)) {
      const bool is_index = node->is_array() || (node->is_null() && part == "0");
      node = is_index ? &(*node)[std::stoul(part)] : &(*node)[part];
    }
    std::visit(
        [&]<class T>(const T& value) {
          if constexpr (!std::is_same_v<T, std::monostate>) *node = value;
        },
        figure.value);
    if (figure.is_json) *node = Json::parse(std::get<std::string>(figure.value));
  }
  return text_of(figures.empty() ? Json::object() : document, indent);
}

std::string to_json_map(const std::vector<Figure>& figures, std::string Figure::* text) {
  Json document = Json::object();
  for (const Figure& figure : figures) {
    if (!(figure.*text).empty()) document[figure.key] = figure.*text;
  }
  return text_of(document, -1);
}

}  // namespace wsesim
