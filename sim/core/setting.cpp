#include "sim/core/setting.hpp"

#include <charconv>
#include <cmath>
#include <cstdlib>
#include <filesystem>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

[[noreturn]] void refuse(const Setting& setting, std::string_view expected) {
  if (setting.kind == Setting::Kind::Empty) throw InputError("expected {}, but no value is given", expected);
  throw InputError("expected {}, not '{}'", expected, setting.brief());
}

template <class T>
bool parse_number(const Setting& setting, T& value) {
  std::string digits = setting.text;
  std::erase(digits, '_');
  const char* end = digits.data() + digits.size();
  const auto parsed = std::from_chars(
      digits.data() + (digits.starts_with('+') && !digits.starts_with("+-") ? 1 : 0), end, value);
  return setting.kind == Setting::Kind::Scalar && parsed.ec == std::errc{} && parsed.ptr == end;
}

}  // namespace

Setting Setting::scalar(std::string text) { return {.kind = Kind::Scalar, .text = std::move(text)}; }
Setting Setting::list(std::vector<Setting> items) { return {.kind = Kind::List, .items = std::move(items)}; }
Setting Setting::map() { return {.kind = Kind::Map}; }

const Setting* Setting::find(std::string_view name) const {
  if (kind != Kind::Map) return nullptr;
  for (const Setting& item : items) {
    if (item.key == name) return &item;
  }
  return nullptr;
}

Setting& Setting::set(std::string_view name, Setting value) {
  kind = Kind::Map;
  value.key = name;
  for (Setting& item : items) {
    if (item.key == value.key) return item = std::move(value);
  }
  return items.emplace_back(std::move(value));
}

const std::string& Setting::as_text() const {
  if (kind != Kind::Scalar) refuse(*this, "a single value");
  return text;
}

bool Setting::as_flag() const {
  const std::string word = lower_case(text);
  if (word == "true" || word == "yes" || word == "on") return true;
  if (word == "false" || word == "no" || word == "off") return false;
  refuse(*this, "true or false");
}

double Setting::as_real() const {
  double value = 0;
  if (!parse_number(*this, value) || !std::isfinite(value)) refuse(*this, "a number");
  return value;
}

std::int64_t Setting::as_integer() const {
  if (std::int64_t whole = 0; parse_number(*this, whole)) return whole;
  double value = 0;
  if (!parse_number(*this, value) || value != std::floor(value)) refuse(*this, "a whole number");
  if (std::abs(value) > 0x1p53) refuse(*this, "a smaller number");
  return static_cast<std::int64_t>(value);
}

const std::vector<Setting>& Setting::as_list() const {
  if (kind != Kind::List) refuse(*this, "a list such as [1, 2]");
  return items;
}

const std::vector<Setting>& Setting::as_map() const {
  if (kind != Kind::Map && kind != Kind::Empty) refuse(*this, "keys with values");
  return items;
}

std::string Setting::as_path() const {
  if (as_text().empty()) refuse(*this, "a path");
  // A shell leaves the ~ of --set KEY=~/path as it is.
  if (const char* home = std::getenv("HOME"); home != nullptr && text.starts_with("~/"))
    return home + text.substr(1);
  return std::filesystem::absolute(std::filesystem::path(folder) / text).string();
}

std::string Setting::brief() const {
  if (kind == Kind::Empty || kind == Kind::Scalar) return text;
  std::vector<std::string> parts;
  for (const Setting& item : items)
    parts.push_back((kind == Kind::Map ? item.key + ": " : "") + item.brief());
  return kind == Kind::Map ? fmt::format("{{{}}}", join(parts)) : fmt::format("[{}]", join(parts));
}

}  // namespace wsesim
