#include "sim/run/config/yaml_check.hpp"

#include <fmt/core.h>
#include <yaml-cpp/eventhandler.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <map>
#include <sstream>
#include <utility>
#include <vector>

#include "sim/core/text.hpp"

namespace wsesim {
namespace {

constexpr std::size_t kMaxValues = 1'000'000;
constexpr std::size_t kMaxDepth = 64;
constexpr std::size_t kNowhere = std::string_view::npos;

[[noreturn]] void refuse_size(const YAML::Mark& mark) {
  throw YAML::RepresentationException(
      mark, fmt::format("with its aliases expanded, this is past the limit of {} values, {} levels or {} MiB",
                        with_commas(kMaxValues), kMaxDepth, kMaxYamlBytes >> 20));
}

[[noreturn]] void refuse_quote(const YAML::Mark& mark) {
  throw YAML::ParserException(mark, "a quote is opened on this line and not closed");
}

std::size_t closing_quote(std::string_view text, std::size_t opening) {
  const char quote = text[opening];
  for (std::size_t at = opening + 1; at < text.size(); ++at) {
    if (quote == '"' ? text[at] == '\\' : text.substr(at, 2) == "''") {
      ++at;
    } else if (text[at] == quote) {
      return at;
    }
  }
  return kNowhere;
}

// YAML lets quoted text go on over lines that are indented further. The library takes any lines, up to the
// next quote or to the end of the file, so a missing quote would swallow keys.
bool is_unclosed(std::string_view text, std::size_t opening) {
  const std::size_t closing = closing_quote(text, opening);
  if (closing == kNowhere) return true;
  const std::string_view quoted = text.substr(0, closing);
  std::size_t end = quoted.find('\n', opening);
  if (end == kNowhere) return false;
  const std::size_t line_start = text.rfind('\n', opening) + 1;
  const std::size_t indent = text.find_first_not_of(" -", line_start) - line_start;
  while (end != kNowhere) {
    const std::size_t start = end + 1;
    end = quoted.find('\n', start);
    const std::string_view line = quoted.substr(start, end - start);
    const std::size_t first = line.find_first_not_of(' ');
    if (first > indent || (first == indent && opening == line_start + indent)) continue;
    if (line.find(':') != kNowhere || (first < indent && line.substr(first).starts_with("- "))) return true;
  }
  return false;
}

// The library may fail far below an unclosed quote, on the text that it swallowed.
void refuse_quote_above(std::string_view text, const YAML::Mark& failure) {
  YAML::Mark mark;
  char last = '\n';  // The last letter that is not a blank.
  for (std::size_t at = 0; at < text.size() && mark.line <= failure.line; ++at) {
    if (text[at] == '#' && (last == '\n' || text[at - 1] == ' ')) at = text.find('\n', at);
    if ((text[at] == '"' || text[at] == '\'') && std::string_view(":-,[{\n").find(last) != kNowhere) {
      if (is_unclosed(text, at)) refuse_quote(mark);
      const std::size_t closing = closing_quote(text, at);
      mark.line += static_cast<int>(std::ranges::count(text.substr(at, closing - at), '\n'));
      at = closing;
    }
    if (text[at] == '\n') ++mark.line;
    if (text[at] != ' ') last = text[at];
  }
}

class Checker final : public YAML::EventHandler {
 public:
  explicit Checker(std::string_view text) : text_(text) {}

  // At a comma outside brackets the library reads nothing, and so gives empty documents without end.
  void OnDocumentStart(const YAML::Mark& mark) override {
    if (std::exchange(document_start_, mark.pos) == mark.pos) {
      throw YAML::ParserException(mark, "a comma or other mark stands outside any brackets");
    }
    anchors_.clear();
  }
  void OnDocumentEnd() override {}

  void OnNull(const YAML::Mark& mark, YAML::anchor_t anchor) override { add(mark, anchor, {}); }
  void OnScalar(const YAML::Mark& mark, const std::string& tag, YAML::anchor_t anchor,
                const std::string& value) override {
    if (tag != "?") check_quote(mark);  // That is the tag of plain text.
    add(mark, anchor, {.bytes = value.size()});
  }
  void OnAlias(const YAML::Mark& mark, YAML::anchor_t anchor) override {
    const auto found = anchors_.find(anchor);
    if (found == anchors_.end()) refuse_size(mark);  // It is inside what it names.
    add(mark, YAML::NullAnchor, found->second);
  }

  void OnSequenceStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                       YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, false);
  }
  void OnMapStart(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t anchor,
                  YAML::EmitterStyle::value /*style*/) override {
    open(mark, anchor, true);
  }
  void OnSequenceEnd() override { close(); }
  void OnMapEnd() override { close(); }

 private:
  // Of a value and all within it.
  struct Size {
    std::size_t values = 1;
    std::size_t bytes = 0;
    std::size_t levels = 0;
  };
  struct Open {
    YAML::anchor_t anchor;
    Size before;  // The totals when it started.
    bool is_map;
    std::size_t items = 0;  // In a map, keys and values in turn.
    std::size_t levels = 0;
  };

  void check_quote(const YAML::Mark& mark) const {
    constexpr std::string_view kBlanks = " \t\r\n";
    std::size_t at = mark.pos;
    while (at < text_.size() && (text_[at] == '&' || text_[at] == '!')) {
      at = text_.find_first_not_of(kBlanks, text_.find_first_of(kBlanks, at));
    }
    if (at < text_.size() && (text_[at] == '"' || text_[at] == '\'') && is_unclosed(text_, at))
      refuse_quote(mark);
  }

  void add(const YAML::Mark& mark, YAML::anchor_t anchor, Size size) {
    if (anchor != YAML::NullAnchor) anchors_[anchor] = size;
    if (!open_.empty()) {
      Open& parent = open_.back();
      if (parent.items++ % 2 == 0 && parent.is_map) --size.values;  // A key is no value.
      parent.levels = std::max(parent.levels, size.levels + 1);
    }
    total_.values += size.values;
    total_.bytes += size.bytes;
    if (total_.values > kMaxValues || total_.bytes > kMaxYamlBytes ||
        open_.size() + size.levels > kMaxDepth) {
      refuse_size(mark);
    }
  }

  void open(const YAML::Mark& mark, YAML::anchor_t anchor, bool is_map) {
    add(mark, YAML::NullAnchor, {});
    open_.push_back({anchor, total_, is_map});
  }

  void close() {
    const Open done = open_.back();
    open_.pop_back();
    if (!open_.empty()) open_.back().levels = std::max(open_.back().levels, done.levels + 1);
    if (done.anchor == YAML::NullAnchor) return;
    anchors_[done.anchor] = {total_.values - done.before.values + 1, total_.bytes - done.before.bytes,
                             done.levels};
  }

  std::string_view text_;
  int document_start_ = -1;
  Size total_{.values = 0};
  std::vector<Open> open_;
  std::map<YAML::anchor_t, Size> anchors_;
};

}  // namespace

void check_yaml(const std::string& text) {
  // Within brackets the library scans to the end before it reports anything, and keeps all that it has
  // scanned.
  const auto marks = std::ranges::count_if(
      text, [](char letter) { return letter == '[' || letter == '{' || letter == ','; });
  if (static_cast<std::size_t>(marks) > kMaxValues) refuse_size(YAML::Mark::null_mark());

  // The library counts places without a byte-order mark, and without the NULs of UTF-16.
  std::string letters =
      text.substr(std::min(text.find_first_not_of("\xEF\xBB\xBF\xFF\xFE"), text.size())) + "\n";
  std::erase(letters, '\0');
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  Checker checker(letters);
  try {
    while (parser.HandleNextDocument(checker)) {
    }
  } catch (const YAML::ParserException& error) {
    refuse_quote_above(letters, error.mark);
    throw;
  }
}

}  // namespace wsesim
