#include "sim/run/config/yaml.hpp"

#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <set>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/setting_edits.hpp"
#include "sim/run/config/yaml_check.hpp"
#include "sim/run/output/files.hpp"

namespace wsesim {
namespace {

// A hint at what typing or pasting has left in the text.
std::string_view likely_cause(std::string_view text) {
  if (text.find("```") != std::string_view::npos) return ". Remove the lines of ``` around it";
  if (text.find("\n\t") != std::string_view::npos) return ". Indent with spaces, not tabs";
  if (text.find("\u00a0") != std::string_view::npos)
    return ". The text has no-break spaces, where YAML needs plain ones";
  return "";
}

class Converter {
 public:
  Converter(std::string name, std::string folder, bool has_lines)
      : name_(std::move(name)), folder_(std::move(folder)), has_lines_(has_lines) {}

  Setting parse(const std::string& text) {
    if (text.find('\r') != std::string::npos && text.find('\n') == std::string::npos) {
      throw InputError("{}: its lines end in a lone carriage return. Save it with LF or CRLF", name_);
    }
    try {
      check_yaml(text);
      std::vector<YAML::Node> documents;
      for (const YAML::Node& document : YAML::LoadAll(text)) {
        if (!document.IsNull()) documents.push_back(document);
      }
      if (documents.size() > 1) {
        throw InputError("{}: a second YAML document starts here, and only one can be read",
                         origin(documents[1].Mark()));
      }
      if (documents.empty()) return {.origin = name_, .folder = folder_};
      return convert(documents[0], documents[0].Mark());
    } catch (const YAML::RepresentationException& error) {
      throw InputError("{}: {}", origin(error.mark), error.msg);
    } catch (const YAML::Exception& error) {
      throw InputError("{}: not valid YAML: {}{}", origin(error.mark), error.msg, likely_cause(text));
    }
  }

 private:
  std::string origin(const YAML::Mark& mark) const {
    return has_lines_ && mark.line >= 0 ? fmt::format("{}:{}", name_, mark.line + 1) : name_;
  }

  Setting convert(const YAML::Node& node, const YAML::Mark& mark) {
    Setting setting{.origin = origin(mark), .folder = folder_};
    if (node.IsScalar()) {
      setting.kind = Setting::Kind::Scalar;
      setting.text = node.Scalar();
    } else if (node.IsSequence()) {
      setting.kind = Setting::Kind::List;
      for (const YAML::Node& item : node) setting.items.push_back(convert(item, item.Mark()));
    } else if (node.IsMap()) {
      setting.kind = Setting::Kind::Map;
      convert_entries(node, setting);
    }
    return setting;
  }

  void convert_entries(const YAML::Node& node, Setting& map) {
    std::vector<Setting> inherited;
    std::set<std::string> keys;
    for (const auto& entry : node) {
      Setting value = convert(entry.second, entry.first.Mark());
      if (!entry.first.IsScalar()) throw InputError("{}: a key must be a plain name", value.origin);
      value.key = entry.first.Scalar();
      if (value.key == "<<" && !inherited.empty()) {
        throw InputError("{}: '<<' is repeated. To merge several maps, write <<: [*a, *b]", value.origin);
      }
      if (value.key == "<<") {
        if (value.kind != Setting::Kind::List) value = Setting::list({value});
        inherited.insert(inherited.end(), value.items.begin(), value.items.end());
      } else if (keys.insert(value.key).second) {
        map.items.push_back(std::move(value));
      } else {
        throw InputError("{}: the key '{}' is repeated; it is first given at {}", value.origin, value.key,
                         map.find(value.key)->origin);
      }
    }
    // The map's own keys win, and then the earlier of the merged maps.
    for (const Setting& source : inherited) {
      if (source.kind != Setting::Kind::Map)
        throw InputError("{}: '<<' can merge only keys with values", source.origin);
      for (const Setting& item : source.items) {
        if (keys.insert(item.key).second) map.items.push_back(item);
      }
    }
  }

  std::string name_;
  std::string folder_;
  bool has_lines_;
};

void emit(YAML::Emitter& out, const Setting& setting) {
  switch (setting.kind) {
    case Setting::Kind::Empty: out << YAML::Null; break;
    case Setting::Kind::Scalar: out << setting.text; break;
    case Setting::Kind::List:
      out << YAML::Flow << YAML::BeginSeq;
      for (const Setting& item : setting.items) emit(out, item);
      out << YAML::EndSeq;
      break;
    case Setting::Kind::Map:
      if (setting.items.empty()) out << YAML::Flow;
      out << YAML::BeginMap;
      for (const Setting& item : setting.items) emit(out << YAML::Key << item.key << YAML::Value, item);
      out << YAML::EndMap;
  }
}

}  // namespace

Setting parse_yaml(const std::string& text, const std::string& name, const std::string& folder) {
  return Converter(name, folder, true).parse(text);
}

Setting load_yaml(const std::string& path) {
  if (path == "-") return parse_yaml(read_file("/dev/stdin", kMaxYamlBytes), "standard input");
  return parse_yaml(read_file(path, kMaxYamlBytes), path, folder_of(path));
}

std::string to_yaml(const Setting& setting) {
  YAML::Emitter out;
  emit(out, setting);
  return std::string(out.c_str()) + "\n";
}

void apply_override(Setting& config, std::string_view assignment) {
  const std::size_t equals = assignment.find('=');
  std::string key(assignment.substr(0, equals));
  key.erase(key.find_last_not_of(' ') + 1);
  if (equals == std::string_view::npos || std::ranges::count(split_key(key), "") > 0) {
    throw InputError("--set {}: expected KEY=VALUE, such as kernel.features=64", assignment);
  }
  const std::string value(assignment.substr(equals + 1));
  Setting setting = Converter("--set", "", false).parse(value);
  if (setting.kind == Setting::Kind::Empty && !lower_case(value).ends_with("null")) {
    throw InputError("--set {}: no value is given. To remove the key, write {}=null", assignment, key);
  }
  set_dotted(config, key, std::move(setting));
}

}  // namespace wsesim
