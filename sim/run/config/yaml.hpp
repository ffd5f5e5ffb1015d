// YAML to and from a tree of settings.
#pragma once

#include <string>
#include <string_view>

#include "sim/core/setting.hpp"

namespace wsesim {

// Anchors and merge keys are expanded, and a repeated key is an error. Messages call the text `name`, and
// relative paths in it start from `folder`.
Setting parse_yaml(const std::string& text, const std::string& name, const std::string& folder = "");
// "-" is standard input.
Setting load_yaml(const std::string& path);
std::string to_yaml(const Setting& setting);

// Applies "KEY=VALUE" from the command line: a dotted key and a YAML value. `null` removes the key.
void apply_override(Setting& config, std::string_view assignment);

}  // namespace wsesim
