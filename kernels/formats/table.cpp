#include "kernels/formats/table.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <utility>

#include "sim/core/text.hpp"

namespace wsesim {
namespace {

constexpr std::size_t kMostCommentsKept = 100;

std::size_t count_numbers(const Cells& cells) { return std::ranges::count_if(cells.text, spells_number); }

std::vector<std::string> names_in(std::string_view line) {
  Cells cells;
  cells.split(line);
  std::vector<std::string> names;
  for (const std::string_view cell : cells.text) {
    names.push_back(lower_case(cell));
    std::erase_if(names.back(), [](unsigned char letter) { return std::isalnum(letter) == 0; });
  }
  return names;
}

}  // namespace

bool is_numbered_header(const Cells& cells) {
  for (std::size_t column = 0; column < cells.size(); ++column) {
    if (cells.text[column] != (column == 0 ? "" : std::to_string(column - 1))) return false;
  }
  return true;
}

Table::Table(const std::string& path, std::size_t numbers_in_a_row, ColumnNames known)
    : lines_(path), numbers_in_a_row_(numbers_in_a_row) {
  start([&](const std::vector<std::string>& names) {
    const auto is_present = [&](std::string_view name) { return std::ranges::count(names, name) > 0; };
    return std::ranges::count_if(known, is_present) >= std::min<long>(2, std::ssize(cells_.text));
  });
}

Table::Table(const std::string& path, std::size_t numbers_in_a_row, const HeaderTest& is_header)
    : lines_(path), numbers_in_a_row_(numbers_in_a_row) {
  start(is_header);
}

void Table::start(const HeaderTest& is_header) {
  read_preamble();
  if (!row_waits_) return;
  refuse_doubtful_titles();
  find_header(is_header);
  packed_ = header_line_.empty();
  if (packed_) cells_.split_packed(lines_.line());
  width_ = packed_ ? cells_.size() : names_.size();
}

bool is_table_row(const Cells& cells, std::size_t numbers) {
  if (count_numbers(cells) < numbers) return false;
  // Between blanks, numbers may just be words of a title, unless they come first.
  return cells.separator != ' ' ||
         std::all_of(cells.text.begin(), cells.text.begin() + static_cast<long>(numbers), spells_number);
}

void Table::read_preamble() {
  while (titles_.size() <= kMostTitles && lines_.next()) {
    const Line line{lines_.number(), std::string(lines_.line())};
    cells_.split(lines_.line());
    if (cells_.empty()) {
      const bool is_blank = line.text.find_first_of("#%/") == std::string::npos;
      if (!is_blank && comments_.size() < kMostCommentsKept) comments_.push_back(line);
    } else if (is_row(cells_) && !(titles_.empty() && is_numbered_header(cells_))) {
      row_waits_ = true;
      return;
    } else {
      titles_.push_back(line);
    }
  }
  if (titles_.size() > 1) {
    lines_.fail_at(titles_[1].number,
                   fmt::format("expected a row of {} or more numbers, not {}. Names cannot "
                               "stand in for ids",
                               numbers_in_a_row_, excerpt(titles_[1].text)));
  }
}

// A damaged first row must not pass for a title.
void Table::refuse_doubtful_titles() const {
  for (const Line& title : titles_) {
    Cells cells;
    cells.split(title.text);
    const std::size_t numbers = count_numbers(cells);
    const bool shaped_like_a_row = cells.separator == cells_.separator && cells.size() == cells_.size();
    if (is_numbered_header(cells) && !cells_.text.front().empty()) continue;
    if (is_row(cells) || numbers == cells.size() || (numbers > 0 && shaped_like_a_row) ||
        (cells.separator != ' ' && spells_number(cells.text.front()))) {
      lines_.fail_at(title.number,
                     fmt::format("{} may be a row or a title. Mend it, or start it with # if it "
                                 "is no row",
                                 excerpt(title.text)));
    }
  }
}

// Words between blanks, or in a comment, are most often prose. It takes known names to make them a header.
void Table::find_header(const HeaderTest& is_header) {
  // A row of units may stand between the names and the numbers.
  const bool has_known_names = std::ranges::any_of(titles_, [&](const Line& title) {
    const std::vector<std::string> names = names_in(title.text);
    return names.size() >= cells_.size() && is_header(names);
  });
  for (auto title = titles_.rbegin(); title != titles_.rend(); ++title) {
    names_ = names_in(title->text);
    const bool blanks = cells_.separator == ' ';
    const bool by_position =
        !has_known_names && title == titles_.rbegin() && !blanks && names_.size() >= cells_.size();
    if (!by_position && !is_header(names_)) continue;
    if (names_.size() + 1 == cells_.size()) {
      names_.emplace(names_.begin());  // R and pandas may give an index column no name at all.
      last_index_ = whole(0, "index");
    }
    if (names_.size() < cells_.size() || (blanks && names_.size() > cells_.size())) continue;
    header_line_ = title->text;
    titles_.erase(std::next(title).base());
    return;
  }
  if (!comments_.empty()) {
    const std::string_view comment = comments_.back().text;
    names_ = names_in(comment.substr(std::min(comment.find_first_not_of("#%/ \t"), comment.size())));
    const bool has_gaps = std::ranges::count(cells_.text, "") > 0;
    if (names_.size() == cells_.size() && !has_gaps && is_header(names_)) return;
  }
  names_.clear();
}

bool Table::next() {
  if (std::exchange(row_waits_, false)) return true;
  while (lines_.next()) {
    packed_ ? cells_.split_packed(lines_.line()) : cells_.split(lines_.line());
    if (cells_.empty() || lines_.line() == header_line_) continue;  // Joined files repeat their header.
    if (cells_.size() > width_ || (packed_ && cells_.size() < width_)) {
      const std::uint64_t number = lines_.number();
      const std::string reason = fmt::format("{} has {} columns, but the table began with {}",
                                             excerpt(lines_.line()), cells_.size(), width_);
      const bool is_cut = cells_.size() < width_ && !lines_.next();
      lines_.fail_at(number, is_cut ? reason + ". The file may have been cut short" : reason);
    }
    if (last_index_ && whole(0, "index") != ++*last_index_) {
      lines_.fail(
          "the header names one column too few, and the first is no index: it does not count the rows");
    }
    return true;
  }
  return false;
}

std::optional<std::size_t> Table::column_named(ColumnNames choices) const {
  for (const std::string_view choice : choices) {
    const auto found = std::ranges::find(names_, choice);
    if (found == names_.end()) continue;
    if (std::ranges::count(names_, choice) > 1)
      lines_.fail_at(0, fmt::format("two columns are named {}", choice));
    return found - names_.begin();
  }
  return std::nullopt;
}

}  // namespace wsesim
