#include "kernels/formats/cells.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

namespace wsesim {
namespace {

constexpr std::string_view kSeparators = ";\t,|";  // In order of preference, for lines of words.
constexpr std::size_t kNone = std::string_view::npos;

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_blank(char letter) { return letter == ' ' || letter == '\t'; }

std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

bool is_comment(std::string_view text) {
  if (!text.starts_with('#')) return text.starts_with('%') || text.starts_with("//");
  // A spreadsheet's error value stands where a number should, and its row must not vanish.
  constexpr std::string_view kErrors[] = {"#N/A", "#DIV/0!", "#REF!", "#VALUE!", "#NAME?", "#NUM!", "#NULL!"};
  return std::ranges::none_of(kErrors, [&](std::string_view error) { return text.starts_with(error); });
}

// A spreadsheet that held each line in one cell quotes the whole line.
std::string_view unwrapped(std::string_view line) {
  return line.starts_with('"') && line.find('"', 1) == line.size() - 1 ? line.substr(1, line.size() - 2)
                                                                       : line;
}

char find_separator(std::string_view line) {
  // What follows a leading id decides, since a later comma may be a decimal one.
  std::size_t at = 0;
  while (at < line.size() && line[at] == ' ') ++at;
  if (at < line.size() && is_digit(line[at])) {
    while (at < line.size() && (is_digit(line[at]) || line[at] == '.')) ++at;
    const std::size_t id_end = at;
    while (at < line.size() && line[at] == ' ') ++at;
    if (at == line.size() || (at > id_end && is_digit(line[at]))) return ' ';
    if (kSeparators.find(line[at]) != kNone) return line[at];
  }
  for (const char separator : kSeparators) {
    bool quoted = false;
    for (const char letter : line) {
      if (letter == '"') quoted = !quoted;
      if (letter == separator && !quoted) return separator;
    }
  }
  return ' ';
}

void split_at(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  cells.clear();
  if (is_comment(trimmed(line))) return;
  const auto separates = [&](char letter) {
    return separator == ' ' ? is_blank(letter) : letter == separator;
  };
  for (std::size_t at = 0; at < line.size(); ++at) {
    const std::size_t start = at;
    // NetworkX ends a row with {'weight': 2.0, ...}, which holds separators and is one cell.
    if (const std::size_t first = line.find_first_not_of(' ', at);
        first != kNone && line[first] == '{' && !cells.empty()) {
      if (const std::size_t last = line.rfind('}'); last != kNone && last > first) at = last;
    }
    for (bool quoted = false; at < line.size() && (quoted || !separates(line[at])); ++at) {
      if (line[at] == '"') quoted = !quoted;
    }
    std::string_view cell = trimmed(line.substr(start, at - start));
    if (separator == ' ' && is_comment(cell)) break;
    if (cell.size() >= 2 && cell.front() == cell.back() && (cell.front() == '"' || cell.front() == '\'')) {
      cell = trimmed(cell.substr(1, cell.size() - 2));
    }
    if (!cell.empty() || separator != ' ') cells.push_back(cell);
  }
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  if (!cells.empty() && is_comment(cells.front())) cells.clear();
}

template <class T>
std::optional<T> parse_exactly(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
  return value;
}

// Whether it reads like 1,234 or 12.500, where `mark` may be a decimal mark or may group thousands.
bool may_group_thousands(std::string_view text, char mark) {
  if (text.starts_with('-') || text.starts_with('+')) text.remove_prefix(1);
  const std::size_t at = text.find(mark);
  return at >= 1 && at <= 3 && text.size() == at + 4 && text.front() != '0' &&
         std::ranges::count_if(text, is_digit) == std::ssize(text) - 1;
}

std::string_view present_cell(const LineReader& lines, const Cells& cells, std::size_t column,
                              std::string_view what) {
  if (column >= cells.size() || cells.text[column].empty()) {
    lines.fail(fmt::format("the {} is missing from {}", what, excerpt(lines.line())));
  }
  return cells.text[column];
}

}  // namespace

void Cells::split(std::string_view line) {
  line = unwrapped(line);
  separator = find_separator(line);
  split_at(line, separator, text);
}

void Cells::split(std::string_view line, char known) {
  separator = known;
  split_at(unwrapped(line), separator, text);
}

void Cells::split_packed(std::string_view line) {
  line = unwrapped(line);
  separator = find_separator(line);
  if (separator == '\t') separator = ' ';
  split_at(line, separator, text);
  std::erase(text, std::string_view{});
}

std::optional<double> parse_real(std::string_view text) {
  std::optional<double> value = parse_exactly<double>(text);
  if (!value) {
    std::string plain(text.starts_with('+') && !text.starts_with("+-") ? text.substr(1) : text);
    std::ranges::replace(plain, ',', '.');
    std::ranges::replace_if(plain, [](char letter) { return letter == 'D' || letter == 'd'; }, 'e');
    value = parse_exactly<double>(plain);
  }
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<std::uint64_t> parse_whole(std::string_view text) {
  if (const auto value = parse_exactly<std::int64_t>(text); value && *value >= 0) return *value;
  if (may_group_thousands(text, '.') || may_group_thousands(text, ',')) return std::nullopt;
  // A spreadsheet shows a long id as 1.23457E+11, and saves it with the other digits lost.
  const std::size_t exponent = text.find("E+");
  if (exponent != kNone &&
      parse_exactly<std::size_t>(text.substr(exponent + 2)) >= std::max<std::size_t>(exponent - 1, 11)) {
    return std::nullopt;
  }
  const std::optional<double> real = parse_real(text);
  if (!real || *real < 0 || *real >= 0x1p53 || *real != std::floor(*real)) return std::nullopt;
  return static_cast<std::uint64_t>(*real);
}

bool spells_number(std::string_view text) { return parse_real(text) || parse_exactly<double>(text); }

std::uint64_t whole_cell(const LineReader& lines, const Cells& cells, std::size_t column,
                         std::string_view what) {
  const std::string_view text = present_cell(lines, cells, column, what);
  const std::optional<std::uint64_t> value = parse_whole(text);
  if (!value) {
    lines.fail(
        fmt::format("the {} {} is not a whole number from 0 up, in plain digits", what, excerpt(text)));
  }
  return *value;
}

double real_cell(const LineReader& lines, const Cells& cells, std::size_t column, std::string_view what) {
  const std::string_view text = present_cell(lines, cells, column, what);
  const std::optional<double> value = parse_real(text);
  if (!value) lines.fail(fmt::format("the {} {} is not a finite number", what, excerpt(text)));
  // Spreadsheets separate with semicolons just where the comma is the decimal mark.
  if (cells.separator != ';' && may_group_thousands(text, ',')) {
    lines.fail(
        fmt::format("the {} {} is ambiguous: its comma may mark decimals or thousands. Write it with "
                    "a decimal point and no grouping",
                    what, excerpt(text)));
  }
  return *value;
}

std::string excerpt(std::string_view text) {
  constexpr std::size_t kMostLetters = 60;
  std::string shown(text.substr(0, kMostLetters));
  for (char& letter : shown) {
    if (letter < ' ' || letter > '~') letter = letter == '\t' ? ' ' : '?';
  }
  return fmt::format("'{}{}'", shown, text.size() > kMostLetters ? "..." : "");
}

}  // namespace wsesim
