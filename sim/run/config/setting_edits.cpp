#include "sim/run/config/setting_edits.hpp"

#include <algorithm>

#include "sim/core/error.hpp"

namespace wsesim {
namespace {

// The position in `parent.items` of the child that `part` names, or their number if there is none.
std::size_t position_of(const Setting& parent, const std::string& part) {
  std::size_t at = 0;
  const bool is_list = parent.kind == Setting::Kind::List;
  while (at < parent.items.size() && (is_list ? std::to_string(at) : parent.items[at].key) != part) ++at;
  return at;
}

}  // namespace

std::vector<std::string> split_key(std::string_view dotted_key) {
  std::vector<std::string> parts(1);
  for (const char letter : dotted_key) {
    if (letter == '.') {
      parts.emplace_back();
    } else {
      parts.back() += letter;
    }
  }
  return parts;
}

const Setting* find_dotted(const Setting& config, std::string_view dotted_key) {
  const Setting* node = &config;
  for (const std::string& part : split_key(dotted_key)) {
    const std::size_t at = position_of(*node, part);
    if (at == node->items.size()) return nullptr;
    node = &node->items[at];
  }
  return node;
}

void set_dotted(Setting& config, std::string_view dotted_key, Setting value) {
  const bool removes = value.kind == Setting::Kind::Empty;
  if (removes && find_dotted(config, dotted_key) == nullptr) return;
  Setting* parent = nullptr;
  Setting* node = &config;
  for (const std::string& part : split_key(dotted_key)) {
    parent = node;
    const std::size_t at = position_of(*parent, part);
    if (at == parent->items.size()) {
      if (parent->kind == Setting::Kind::Scalar || parent->kind == Setting::Kind::List) {
        throw InputError("{}: {}: '{}' has no part '{}'", value.origin, dotted_key, parent->brief(), part);
      }
      parent->set(part, {.origin = value.origin});
    }
    node = &parent->items[at];
  }
  if (removes) {
    parent->items.erase(parent->items.begin() + (node - parent->items.data()));
  } else {
    value.key = node->key;
    *node = std::move(value);
  }
}

Setting overlaid(Setting base, const Setting& over) {
  if (base.kind == Setting::Kind::Map && over.kind == Setting::Kind::Empty) return base;
  if (base.kind != Setting::Kind::Map || over.kind != Setting::Kind::Map) return over;
  for (const Setting& item : over.items) {
    const Setting* under = base.find(item.key);
    base.set(item.key, under != nullptr ? overlaid(*under, item) : item);
  }
  return base;
}

}  // namespace wsesim
