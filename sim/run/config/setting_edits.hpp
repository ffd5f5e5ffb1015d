// Reaching into a tree of settings, and laying one over another.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sim/core/setting.hpp"

namespace wsesim {

// "kernel.layers.0.out" has four parts.
std::vector<std::string> split_key(std::string_view dotted_key);

// The setting at a dotted key, or null.
const Setting* find_dotted(const Setting& config, std::string_view dotted_key);

// Replaces the setting at a dotted key, adding the groups on the way. A number picks an item of a list, from
// 0. An empty value removes the key.
void set_dotted(Setting& config, std::string_view dotted_key, Setting value);

// Maps are merged key by key, and anything else in `over` replaces what `base` has.
Setting overlaid(Setting base, const Setting& over);

}  // namespace wsesim
