#include "kernels/formats/row.hpp"

#include <cctype>
#include <filesystem>
#include <sstream>

#include "kernels/formats/cells.hpp"
#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

std::int64_t whole_number(const Row& row, std::string_view column, std::string_view text,
                          Range<std::int64_t> range) {
  const std::optional<std::uint64_t> parsed = parse_whole(text);
  if (!parsed) row.refuse(column, fmt::format("{} is not a whole number in plain digits", excerpt(text)));
  const auto value = static_cast<std::int64_t>(*parsed);
  if (value < range.least || value > range.most) {
    row.refuse(column, fmt::format("{} is not from {} to {}", value, range.least, range.most));
  }
  return value;
}

}  // namespace

std::string bare_name(std::string_view name) {
  std::string bare = lower_case(name);
  std::erase_if(bare, [](unsigned char letter) { return std::isalnum(letter) == 0; });
  return bare;
}

const std::string& Row::text(std::string_view column) const {
  const auto found = cells.find(bare_name(column));
  if (found == cells.end()) refuse(column, "this row needs a value in a column of that name");
  return found->second;
}

std::string Row::path(std::string_view column) const { return std::filesystem::path(folder) / text(column); }

double Row::amount(std::string_view column) const {
  const std::optional<double> value = parse_real(text(column));
  if (!value || *value < 0)
    refuse(column, fmt::format("{} is not a number from 0 up", excerpt(text(column))));
  return *value;
}

std::int64_t Row::count(std::string_view column, Range<std::int64_t> range) const {
  return whole_number(*this, column, text(column), range);
}

std::vector<int> Row::integers(std::string_view column, Range<int> range) const {
  std::vector<int> values;
  std::istringstream words(text(column));
  for (std::string word; words >> word;) {
    values.push_back(static_cast<int>(whole_number(*this, column, word, {range.least, range.most})));
  }
  return values;
}

std::string Row::choice(std::string_view column, const std::vector<std::string>& names) const {
  const std::string& cell = text(column);
  for (const std::string& name : names) {
    if (bare_name(name) == bare_name(cell)) return name;
  }
  refuse(column, fmt::format("{} is unknown. {}", excerpt(cell), suggest(lower_case(cell), names)));
}

std::string Row::where() const { return fmt::format("{}:{}", file, line); }

void Row::refuse(std::string_view column, std::string_view reason) const {
  throw InputError("{}: {}: {}", where(), column, reason);
}

}  // namespace wsesim
