#include "kernels/graph/list_preamble.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "sim/core/text.hpp"

namespace wsesim {
namespace {

bool is_among(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::find(words, word) != words.end();
}

// Lower-case runs of letters and digits. 1,234,567 is one word, without its commas.
std::vector<std::string> words_in(std::string_view line) {
  const std::string text = lower_case(line);
  const auto digit_at = [&](std::size_t at) {
    return at < text.size() && text[at] >= '0' && text[at] <= '9';
  };
  std::vector<std::string> words(1);
  for (std::size_t at = 0; at < text.size(); ++at) {
    const bool groups_thousands = text[at] == ',' && digit_at(at - 1) && digit_at(at + 1) &&
                                  digit_at(at + 2) && digit_at(at + 3) && !digit_at(at + 4);
    if (std::isalnum(static_cast<unsigned char>(text[at])) != 0) {
      words.back() += text[at];
    } else if (!groups_thousands) {
      words.emplace_back();
    }
  }
  std::erase(words, "");
  return words;
}

}  // namespace

ListPreamble::ListPreamble(const Table& table) {
  for (const auto* lines : {&table.comments(), &table.titles()}) {
    for (const Table::Line& line : *lines) {
      const Words words = words_in(line.text);
      read_kind(words, line.number);
      read_counts(words, line.number);
    }
  }
}

void ListPreamble::read_kind(const Words& words, std::uint64_t line) {
  // A place before the first word wraps around, and so is past the last.
  const auto word = [&](std::size_t at) { return at < words.size() ? std::string_view(words[at]) : ""; };
  if (is_among(word(0), {"sym", "asym", "bip"})) {
    is_konect_ = true;
    headings_.push_back(word(0) == "asym" ? Directedness::AsStored : Directedness::Undirected);
    if (word(0) == "bip") bipartite_line_ = line;
  }
  for (std::size_t at = 0; at < words.size(); ++at) {
    const bool is_denied = is_among(word(at - 1), {"not", "non", "un"}) ||
                           (is_among(word(at - 1), {"a", "an"}) && word(at - 2) == "not") ||
                           is_among(word(at + 1), {"false", "0"}) ||
                           (word(at + 1) == "no" && at + 2 == words.size());
    if (word(at) == "bipartite" && !is_denied) bipartite_line_ = line;
    if (!is_among(word(at), {"directed", "undirected"}) || word(at + 1) == "by") continue;
    const bool is_directed = (word(at) == "directed") != is_denied;
    (at == 0 ? headings_ : mentions_)
        .push_back(is_directed ? Directedness::AsStored : Directedness::Undirected);
  }
}

// "Nodes: 10 Edges: 24", "10 nodes, 24 edges", "n=10 m=24", "24 edges" alone, and KONECT's "24 10 10".
void ListPreamble::read_counts(Words words, std::uint64_t line) {
  std::erase_if(words, [](const std::string& word) {
    return is_among(word, {"directed", "undirected", "weighted", "unweighted", "unique", "total", "number",
                           "num", "of", "count"});
  });
  const auto number = [&](std::size_t at) {
    return at < words.size() ? parse_whole(words[at]) : std::nullopt;
  };
  if (is_konect_ && words.size() <= 3 && number(0) && number(words.size() - 1)) {
    counts_.push_back({line, number(0).value_or(0)});
    return;
  }
  const auto place_of = [&](std::initializer_list<std::string_view> nouns) -> std::size_t {
    return std::ranges::find_if(words, [&](const std::string& word) { return is_among(word, nouns); }) -
           words.begin();
  };
  std::size_t edges = place_of({"edges", "edge", "links", "arcs"});
  std::size_t vertices = place_of({"nodes", "node", "vertices", "vertex"});
  if (edges == words.size() && vertices == words.size()) {
    edges = place_of({"m", "e"});
    vertices = place_of({"n", "v"});
  }
  if (words.size() == 2) vertices = edges;
  if (edges == words.size() || vertices == words.size()) return;
  if (const auto count = number(edges + 1); count && number(vertices + 1)) counts_.push_back({line, *count});
  if (const auto count = number(edges - 1); count && number(vertices - 1)) counts_.push_back({line, *count});
}

Directedness ListPreamble::direction() const {
  const std::vector<Directedness>& said = headings_.empty() ? mentions_ : headings_;
  const bool agree = !said.empty() && std::ranges::count(said, said.front()) == std::ssize(said);
  return agree ? said.front() : Directedness::Unstated;
}

// Where both directions are listed, a count may be of pairs. Programs then count a loop as 0, 1/2 or 1.
void ListPreamble::check_counts(const LineReader& lines, std::uint64_t rows, std::uint64_t loops) const {
  const auto fits = [&](const Count& count) {
    const std::uint64_t twice = 2 * count.edges;
    return count.edges == rows || twice == rows || twice == rows + loops || twice == rows - loops ||
           (loops > 0 && count.edges == rows / 2);
  };
  if (counts_.empty() || std::ranges::any_of(counts_, fits)) return;
  lines.fail_at(counts_.front().line,
                fmt::format("states {} edges, but the file holds {}. If it is not truncated, mend or delete "
                            "this line",
                            counts_.front().edges, rows));
}

}  // namespace wsesim
