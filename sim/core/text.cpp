#include "sim/core/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <numeric>

namespace wsesim {
namespace {

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      const std::size_t replaced = diagonal + (letter == b[j - 1] ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

std::string with_controls_spelled_out(std::string_view text, bool keeps_lines) {
  std::string shown;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const auto letter = static_cast<unsigned char>(text[at]);
    const auto next = static_cast<unsigned char>(at + 1 < text.size() ? text[at + 1] : 0);
    if (letter == 0xc2 && next >= 0x80 && next < 0xa0) {  // The second range of controls, in UTF-8.
      shown += fmt::format("\\u{:04x}", next);
      ++at;
    } else if ((letter < ' ' || letter == 0x7f) && !(keeps_lines && letter == '\n')) {
      shown += fmt::format("\\x{:02x}", letter);
    } else {
      shown += text[at];
    }
  }
  return shown;
}

}  // namespace

std::string printable(std::string_view text) { return with_controls_spelled_out(text, false); }
std::string printable_lines(std::string_view text) { return with_controls_spelled_out(text, true); }

std::string lower_case(std::string_view text) {
  std::string lower(text);
  for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  return lower;
}

std::string join(const std::vector<std::string>& words, std::string_view separator) {
  std::string text;
  for (std::size_t i = 0; i < words.size(); ++i) text.append(i == 0 ? "" : separator).append(words[i]);
  return text;
}

std::string with_commas(std::int64_t value) {
  std::string text = std::to_string(value);
  const int sign = value < 0 ? 1 : 0;
  for (int at = static_cast<int>(text.size()) - 3; at > sign; at -= 3) text.insert(at, 1, ',');
  return text;
}

std::string suggest(std::string_view word, const std::vector<std::string>& valid) {
  const std::string lower = lower_case(word);
  std::string question;
  std::size_t best = word.size() / 3 + 2;
  for (const std::string& candidate : valid) {
    const bool lacks_ending = lower.size() > 2 && candidate.starts_with(lower);
    const std::size_t distance = lacks_ending ? 1 : edit_distance(lower, lower_case(candidate));
    if (distance < best) {
      best = distance;
      question = fmt::format("Did you mean '{}'? ", candidate);
    }
  }
  return fmt::format("{}Valid here: {}.", question, valid.empty() ? "nothing" : join(valid));
}

}  // namespace wsesim
