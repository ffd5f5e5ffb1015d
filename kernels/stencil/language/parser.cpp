#include "kernels/stencil/language/parser.hpp"

#include <charconv>
#include <cmath>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::stencil {
namespace {

using Kind = Node::Kind;

constexpr int kMaxDepth = 200;
constexpr std::size_t kMaxNodes = 20'000;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
bool starts_name(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool continues_name(char c) { return starts_name(c) || is_digit(c); }

double fold(Kind kind, double left, double right) {
  switch (kind) {
    case Kind::Add: return left + right;
    case Kind::Subtract: return left - right;
    case Kind::Multiply: return left * right;
    default: return left / right;
  }
}

}  // namespace

bool is_name(std::string_view text) {
  return !text.empty() && starts_name(text[0]) && std::ranges::all_of(text, continues_name);
}

// Reads one definition, with every field in it moved by `shift`.
class Parser::Reader {
 public:
  Reader(Parser& parser, const Definition& definition, Triple shift)
      : parser_(parser), definition_(definition), text_(definition.text), shift_(shift) {}

  int whole() {
    const int node = sum();
    peek();
    if (at_ < text_.size())
      fail(at_, text_[at_] == ')' ? "this bracket closes nothing" : "expected + - * or /");
    return node;
  }

 private:
  [[noreturn]] void fail(std::size_t at, std::string_view reason) const {
    constexpr std::size_t kContext = 60;
    if (at < text_.size() && static_cast<unsigned char>(text_[at]) >= 0x80) {
      reason = "this character is not ASCII. Type it again if it was pasted";
    }
    const std::size_t first = at > kContext ? at - kContext : 0;
    std::string shown(text_.substr(first, 2 * kContext));
    std::ranges::replace_if(shown, is_space, ' ');
    throw InputError("{}, column {}: {}\n  {}\n  {}^", definition_.place, at + 1, reason, shown,
                     std::string(at - first, ' '));
  }

  // The next character that is not a space, or 0 at the end.
  char peek() {
    while (at_ < text_.size() && is_space(text_[at_])) ++at_;
    return at_ < text_.size() ? text_[at_] : '\0';
  }
  bool take(char wanted) {
    if (peek() != wanted) return false;
    ++at_;
    return true;
  }

  int append(const Node& node) {
    if (parser_.nodes_.size() == kMaxNodes)
      fail(at_, fmt::format("this is past the limit of {} terms", with_commas(kMaxNodes)));
    parser_.nodes_.push_back(node);
    return static_cast<int>(parser_.nodes_.size()) - 1;
  }

  int combine(Kind kind, int left, int right, std::size_t at) {
    const Node a = parser_.nodes_[left];
    const Node b = parser_.nodes_[right];
    if (kind == Kind::Divide && b.kind == Kind::Number && b.number == 0) fail(at, "this divides by zero");
    if (a.kind != Kind::Number || b.kind != Kind::Number) return append({kind, left, right});
    const double number = fold(kind, a.number, b.number);
    if (!std::isfinite(number)) fail(at, "the result is too large");
    return append({.number = number});
  }

  int sum() {
    int node = product();
    while (peek() == '+' || peek() == '-') {
      const std::size_t at = at_++;
      node = combine(text_[at] == '+' ? Kind::Add : Kind::Subtract, node, product(), at);
    }
    return node;
  }

  int product() {
    int node = nested_factor();
    while (peek() == '*' || peek() == '/') {
      const std::size_t at = at_++;
      node = combine(text_[at] == '*' ? Kind::Multiply : Kind::Divide, node, nested_factor(), at);
    }
    return node;
  }

  int nested_factor() {
    if (++parser_.depth_ > kMaxDepth)
      fail(at_, fmt::format("this is nested past the limit of {} levels", kMaxDepth));
    const int node = factor();
    --parser_.depth_;
    return node;
  }

  int factor() {
    if (take('+')) return nested_factor();
    if (take('-')) {
      const int operand = nested_factor();
      const Node inner = parser_.nodes_[operand];
      return append(inner.kind == Kind::Number ? Node{.number = -inner.number} : Node{Kind::Negate, operand});
    }
    if (const std::size_t opening = at_; take('(')) {
      const int node = sum();
      if (!take(')')) fail(at_, fmt::format("expected the ) that closes column {}", opening + 1));
      return node;
    }
    if (is_digit(peek()) || peek() == '.') return append({.number = number<double>("a number")});
    if (!starts_name(peek())) fail(at_, "expected a number, a name or (");
    return named();
  }

  template <class T>
  T number(std::string_view what) {
    constexpr std::size_t kLongest = 400;
    std::string digits(text_.substr(at_, kLongest));
    std::erase(digits, '_');  // As in 1_000.
    T value{};
    const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
    if (error == std::errc::result_out_of_range) fail(at_, "this number is out of range");
    if (error != std::errc{}) fail(at_, fmt::format("expected {}", what));
    for (auto left = end - digits.data(); left > 0; ++at_) left -= text_[at_] == '_' ? 0 : 1;
    return value;
  }

  int signed_offset() {
    const bool negative = take('-');
    if (!negative) take('+');
    if (!is_digit(peek())) fail(at_, "expected a whole number, as in u[-1,0,0]");
    const int size = std::min(number<int>("a whole number"), 4 * kMaxOffset);
    return negative ? -size : size;
  }

  Triple offset() {
    Triple result = shift_;
    if (!take('[')) return result;
    const std::size_t opening = at_ - 1;
    std::vector<int> given{signed_offset()};
    while (take(',')) given.push_back(signed_offset());
    if (!take(']')) fail(at_, "expected , or ]");
    if (parser_.dimensions_ == 2 && given.size() == kAxes && given.back() == 0) given.pop_back();
    if (std::ssize(given) != parser_.dimensions_) {
      fail(opening,
           fmt::format("the grid has {} axes, but this offset has {}", parser_.dimensions_, given.size()));
    }
    for (std::size_t axis = 0; axis < given.size(); ++axis) {
      result[axis] += given[axis];
      if (std::abs(result[axis]) > kMaxOffset)
        fail(opening, fmt::format("an offset is at most {}", kMaxOffset));
    }
    return result;
  }

  int named() {
    const std::size_t start = at_;
    while (at_ < text_.size() && continues_name(text_[at_])) ++at_;
    const std::string name(text_.substr(start, at_ - start));
    if (peek() == '(') fail(start, "there are no functions: use + - * / and offsets such as u[1,0,0]");

    const std::vector<std::string>& fields = parser_.fields_;
    if (const auto field = std::ranges::find(fields, name); field != fields.end()) {
      return append(
          {.kind = Kind::Read, .field = static_cast<int>(field - fields.begin()), .offset = offset()});
    }
    const auto value = std::ranges::find(parser_.values_, name, &Definition::name);
    if (value == parser_.values_.end()) {
      std::vector<std::string> names = fields;
      for (const Definition& known : parser_.values_) names.push_back(known.name);
      fail(start,
           fmt::format("'{}' is not under constants, inputs, let or update. {}", name, suggest(name, names)));
    }
    return named_value(*value, offset(), start);
  }

  int named_value(const Definition& value, Triple shift, std::size_t at) {
    const std::pair key(value.name, shift);
    if (const auto known = parser_.known_values_.find(key); known != parser_.known_values_.end()) {
      return known->second;
    }
    if (std::ranges::count(parser_.open_values_, value.name) > 0) {
      fail(at, fmt::format("'{}' depends on itself", value.name));
    }
    parser_.open_values_.push_back(value.name);
    const int node = parser_.parse(value, shift);
    parser_.open_values_.pop_back();
    parser_.known_values_[key] = node;
    return node;
  }

  Parser& parser_;
  const Definition& definition_;
  std::string_view text_;
  Triple shift_;
  std::size_t at_ = 0;
};

Parser::Parser(std::vector<std::string> fields, std::vector<Definition> values, int dimensions)
    : fields_(std::move(fields)), values_(std::move(values)), dimensions_(dimensions) {}

int Parser::parse(const Definition& definition, Triple shift) {
  return Reader(*this, definition, shift).whole();
}

}  // namespace wsesim::stencil
