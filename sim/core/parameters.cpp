// The types of parameter: how each is read from a setting and written back.
#include "sim/core/parameters.hpp"

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

using Text = Parameters::Text;

template <class T, class Value>
T within(Value value, Range<T> range) {
  if (value < range.least || value > range.most) {
    throw InputError("{} is outside the range {} to {}", value, range.least, range.most);
  }
  return static_cast<T>(value);
}

Setting number(auto value) { return Setting::scalar(fmt::format("{}", value)); }
Setting unless_empty(const std::string& text) { return text.empty() ? Setting{} : Setting::scalar(text); }

Parameter make(Text key, std::string type, Text unit, Text description,
               std::function<void(const Setting&)> read, std::function<Setting()> write) {
  return {std::string(key),         std::move(type), std::string(unit),
          std::string(description), std::move(read), std::move(write)};
}

template <class T>
Parameter make_integer(Text key, T& value, Range<T> range, Text unit, Text description) {
  return make(
      key, fmt::format("integer, {} to {}", range.least, range.most), unit, description,
      [&value, range](const Setting& s) { value = within(s.as_integer(), range); },
      [&value] { return number(value); });
}

int index_of(const Setting& setting, const std::vector<std::string>& names) {
  const std::string word = lower_case(setting.as_text());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (lower_case(names[i]) == word) return static_cast<int>(i);
  }
  throw InputError("'{}' is not one of the choices. {}", setting.text, suggest(word, names));
}

}  // namespace

void Parameters::flag(Text key, bool& value, Text description) {
  add(make(
      key, "true or false", "", description, [&](const Setting& s) { value = s.as_flag(); },
      [&] { return number(value); }));
}

void Parameters::integer(Text key, int& value, Range<int> range, Text unit, Text description) {
  add(make_integer(key, value, range, unit, description));
}

void Parameters::integer(Text key, std::int64_t& value, Range<std::int64_t> range, Text unit,
                         Text description) {
  add(make_integer(key, value, range, unit, description));
}

void Parameters::integer(Text key, std::optional<int>& value, Range<int> range, Text unit, Text description) {
  add(make(
      key, fmt::format("auto, or integer, {} to {}", range.least, range.most), unit, description,
      [&](const Setting& s) {
        value.reset();
        if (lower_case(s.text) != "auto") value = within(s.as_integer(), range);
      },
      [&] { return value ? number(*value) : Setting::scalar("auto"); }));
}

void Parameters::optional_integer(Text key, std::optional<std::int64_t>& value, Range<std::int64_t> range,
                                  Text unit, Text description) {
  add(make(
      key, fmt::format("integer, {} to {}", range.least, range.most), unit, description,
      [&](const Setting& s) { value = within(s.as_integer(), range); },
      [&] { return value ? number(*value) : Setting{}; }));
}

void Parameters::integers(Text key, std::vector<int>& values, Range<int> length, Range<int> range, Text unit,
                          Text description) {
  const std::string count = length.least == length.most ? std::to_string(length.least)
                                                        : fmt::format("{} to {}", length.least, length.most);
  add(make(
      key, fmt::format("list of {} integers, {} to {}", count, range.least, range.most), unit, description,
      [&](const Setting& s) {
        const auto given = std::ssize(s.as_list());
        if (given < length.least || given > length.most) {
          throw InputError("expected {} numbers, not {}", count, given);
        }
        values.clear();
        for (const Setting& item : s.items) values.push_back(within(item.as_integer(), range));
      },
      [&] {
        // Where an empty list is a value, it is stored: a preset would otherwise fill it again.
        Setting list = values.empty() && length.least > 0 ? Setting{} : Setting::list();
        for (const int value : values) list.items.push_back(number(value));
        return list;
      }));
}

void Parameters::real(Text key, double& value, Range<double> range, Text unit, Text description) {
  add(make(
      key, fmt::format("number, {:g} to {:g}", range.least, range.most), unit, description,
      [&](const Setting& s) { value = within(s.as_real(), range); }, [&] { return number(value); }));
}

void Parameters::text(Text key, std::string& value, Text description) {
  add(make(
      key, "text", "", description, [&](const Setting& s) { value = s.as_text(); },
      [&] { return unless_empty(value); }));
}

void Parameters::path(Text key, std::string& value, Text description) {
  add(make(
      key, "path", "", description, [&](const Setting& s) { value = s.as_path(); },
      [&] { return unless_empty(value); }));
}

void Parameters::choice(Text key, std::string& value, const std::vector<std::string>& names,
                        Text description) {
  add(make(
      key, join(names), "", description, [&](const Setting& s) { value = names[index_of(s, names)]; },
      [&] { return unless_empty(value); }));
}

void Parameters::numbered_choice(Text key, int& index, const std::vector<std::string>& names,
                                 Text description) {
  add(make(
      key, join(names), "", description, [&](const Setting& s) { index = index_of(s, names); },
      [&] { return Setting::scalar(names.at(index)); }));
}

}  // namespace wsesim
