// A config as a tree of text, free of any file format. Every node knows where it was written.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wsesim {

struct Setting {
  enum class Kind { Empty, Scalar, List, Map };

  Kind kind = Kind::Empty;
  std::string key;             // Its name in the map that holds it.
  std::string text;            // A scalar's text.
  std::vector<Setting> items;  // A list's or a map's children, in order.
  std::string origin;          // "cora.yaml:12", or "--set".
  std::string folder;          // What a relative path in it is relative to.

  static Setting scalar(std::string text);
  static Setting list(std::vector<Setting> items = {});
  static Setting map();

  // The child of a map, or null.
  const Setting* find(std::string_view name) const;
  // Adds a child to a map, or replaces the one of that name.
  Setting& set(std::string_view name, Setting value);

  // These throw an InputError that gives only the reason: read_parameters() adds the place and the key.
  const std::string& as_text() const;
  bool as_flag() const;
  double as_real() const;           // Also reads 1e9 and 1_000.
  std::int64_t as_integer() const;  // Likewise.
  const std::vector<Setting>& as_list() const;
  const std::vector<Setting>& as_map() const;
  std::string as_path() const;  // Absolute.

  // On one line, as in YAML's flow style but never quoted: for messages and tables.
  std::string brief() const;
};

}  // namespace wsesim
