// Small pieces of wording that messages share.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace wsesim {

std::string lower_case(std::string_view text);

// With control characters spelled out, as \x1b, so that a user's text cannot steer a terminal or forge a line
// of a log. The second keeps the ends of lines, for a whole message.
std::string printable(std::string_view text);
std::string printable_lines(std::string_view text);

// "a, b, c"
std::string join(const std::vector<std::string>& words, std::string_view separator = ", ");

// "1,234,567"
std::string with_commas(std::int64_t value);

// "Did you mean 'x'? Valid here: a, b, x." The question is left out when nothing is close to `word`.
std::string suggest(std::string_view word, const std::vector<std::string>& valid);

}  // namespace wsesim
