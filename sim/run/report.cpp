#include "sim/run/report.hpp"

#include <fmt/ranges.h>

namespace wsesim {

std::string text_of(const Figure& figure) {
  const auto text = []<class T>(const T& value) {
    if constexpr (std::is_same_v<T, std::monostate>) {
      return std::string("null");
    } else {
      return fmt::format("{}", value);
    }
  };
  return std::visit(text, figure.value);
}

void Report::add(std::string key, Figure::Value value, std::string unit, std::string meaning) {
  figures.push_back({std::move(key), std::move(value), std::move(unit), std::move(meaning)});
}

void Report::choose(std::string key, Figure::Value value) {
  chosen.push_back({std::move(key), std::move(value), "", "What this key's `auto` became."});
}

void Report::choose_list(std::string key, const std::vector<int>& values) {
  choose(std::move(key), fmt::format("[{}]", fmt::join(values, ", ")));
  chosen.back().is_json = true;
}

}  // namespace wsesim
