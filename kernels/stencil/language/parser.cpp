#include "kernels/stencil/language/parser.hpp"

#include <charconv>
#include <span>
#include <utility>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::stencil {
namespace {

using Kind = Node::Kind;

constexpr int kMaxDepth = 200;

// By the number of their arguments.
const std::map<std::string, int> kFunctions{{"min", 2},  {"max", 2},     {"abs", 1},
                                            {"sqrt", 1}, {"exp", 1},     {"select", 3},
                                            {"sum", 1},  {"minimum", 1}, {"maximum", 1}};

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_space(char c) { return c == ' ' || c == '\t' || c == '\n' || c == '\r'; }
bool starts_name(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }
bool continues_name(char c) { return starts_name(c) || is_digit(c); }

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
    const int node = test();
    peek();
    if (at_ < text_.size())
      fail(at_, text_[at_] == ')' ? "this bracket closes nothing" : "expected + - * or /, or one comparison");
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

  // Calls `add`, which appends nodes and returns one, and points an error of it at column `at`.
  int located(std::size_t at, const auto& add) {
    int added = kNoNode;
    try {
      added = add(parser_.nodes_);
    } catch (const InputError& error) {
      fail(at, error.what());
    }
    for (const Node& node : std::span(parser_.nodes_).subspan(parser_.varies_.size())) {
      const auto any_operand = [&](const std::vector<bool>& has) {
        return std::ranges::any_of(node.operands(),
                                   [&](int operand) { return operand != kNoNode && has[operand]; });
      };
      if (node.is_reduction() && any_operand(parser_.has_reduction_))
        fail(at, "a reduction cannot hold another. Give the inner one to a scalar in an earlier stage");
      parser_.varies_.push_back(node.kind == Kind::Read ||
                                (!node.is_reduction() && any_operand(parser_.varies_)));
      parser_.has_reduction_.push_back(node.is_reduction() || any_operand(parser_.has_reduction_));
    }
    return added;
  }
  int add(const Node& node, std::size_t at) {
    return located(at, [&](Nodes& nodes) { return append(nodes, node); });
  }

  int test() {
    const int left = sum();
    const char sign = peek();
    if (sign != '<' && sign != '>' && sign != '=' && sign != '!') return left;
    const std::size_t at = at_++;
    const bool or_equal = take('=');
    if (!or_equal && (sign == '=' || sign == '!')) fail(at, "expected == or !=");
    const int right = sum();
    const Kind order = or_equal ? Kind::LessOrEqual : Kind::Less;
    if (sign == '<') return add({order, left, right}, at);
    if (sign == '>') return add({order, right, left}, at);
    const int equal = add({Kind::Equal, left, right}, at);
    return sign == '=' ? equal : add({Kind::Subtract, add({.number = 1}, at), equal}, at);
  }

  int sum() {
    int node = product();
    while (peek() == '+' || peek() == '-') {
      const std::size_t at = at_++;
      node = add({text_[at] == '+' ? Kind::Add : Kind::Subtract, node, product()}, at);
    }
    return node;
  }

  int product() {
    int node = nested_factor();
    while (peek() == '*' || peek() == '/') {
      const std::size_t at = at_++;
      node = add({text_[at] == '*' ? Kind::Multiply : Kind::Divide, node, nested_factor()}, at);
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
    if (const std::size_t at = at_; take('-')) return add({Kind::Negate, nested_factor()}, at);
    if (const std::size_t opening = at_; take('(')) {
      const int node = test();
      if (!take(')')) fail(at_, fmt::format("expected the ) that closes column {}", opening + 1));
      return node;
    }
    if (const std::size_t at = at_; is_digit(peek()) || peek() == '.')
      return add({.number = number<double>("a number")}, at);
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
    if (parser_.work_.dimensions == 2 && given.size() == kAxes && given.back() == 0) given.pop_back();
    if (std::ssize(given) != parser_.work_.dimensions) {
      fail(opening, fmt::format("the grid has {} axes, but this offset has {}", parser_.work_.dimensions,
                                given.size()));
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
    if (take('(')) return call(name, start);

    const Workload& work = parser_.work_;
    if (const auto field = std::ranges::find(work.fields, name, &Field::name); field != work.fields.end()) {
      Node read{
          .kind = Kind::Read, .index = static_cast<int>(field - work.fields.begin()), .offset = offset()};
      for (int axis = 0; axis < kAxes; ++axis)
        read.offset[axis] *= field->along.value_or(axis) == axis ? 1 : 0;
      return add(read, start);
    }
    if (const auto scalar = std::ranges::find(work.scalars, name, &Scalar::name);
        scalar != work.scalars.end()) {
      if (peek() == '[') fail(at_, "a scalar has no offset");
      return add({.kind = Kind::Scalar, .index = static_cast<int>(scalar - work.scalars.begin())}, start);
    }
    const auto value = std::ranges::find(parser_.values_, name, &Definition::name);
    if (value != parser_.values_.end()) return named_value(*value, offset(), start);
    std::vector<std::string> names;
    for (const Field& known : work.fields) names.push_back(known.name);
    for (const Scalar& known : work.scalars) names.push_back(known.name);
    for (const Definition& known : parser_.values_) names.push_back(known.name);
    std::erase(names, "");
    fail(start, fmt::format("'{}' is not {}. {}", name, parser_.where_, suggest(name, names)));
  }

  int call(const std::string& name, std::size_t at) {
    const auto function = kFunctions.find(name);
    if (function == kFunctions.end()) {
      std::vector<std::string> names;
      for (const auto& known : kFunctions) names.push_back(known.first);
      fail(at, fmt::format("there is no function '{}', and an offset goes in square brackets. {}", name,
                           suggest(name, names)));
    }
    // A reduction is the same at every cell, wherever a `let` has moved it.
    const bool reduces = name == "sum" || name.ends_with("imum");
    const Triple outer = std::exchange(shift_, reduces ? Triple{} : shift_);
    std::vector<int> of{test()};
    while (take(',')) of.push_back(test());
    if (!take(')')) fail(at_, "expected , or )");
    shift_ = outer;
    if (std::ssize(of) != function->second) {
      fail(at,
           fmt::format(
               "{} takes {} argument{}. min and max choose between two values, and minimum and maximum run "
               "over the grid",
               name, function->second, function->second == 1 ? "" : "s"));
    }
    if (name == "min") return located(at, [&](Nodes& nodes) { return append_min(nodes, of[0], of[1]); });
    if (name == "max") return add({Kind::Max, of[0], of[1]}, at);
    if (name == "select") return add({Kind::Select, of[1], of[2], of[0]}, at);
    if (name == "minimum")
      return add({Kind::Negate, add({Kind::Maximum, add({Kind::Negate, of[0]}, at)}, at)}, at);
    const std::map<std::string, Kind> kinds{{"abs", Kind::Abs},
                                            {"sqrt", Kind::Sqrt},
                                            {"exp", Kind::Exp},
                                            {"sum", Kind::Sum},
                                            {"maximum", Kind::Maximum}};
    return add({kinds.at(name), of[0]}, at);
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
    const std::size_t first = parser_.nodes_.size();
    const int node = parser_.parse(value, shift);
    parser_.open_values_.pop_back();
    if (Copies& copies = parser_.copies_[value.name]; copies.count++ > 0) {
      for (Node& part : std::span(parser_.nodes_).subspan(first)) {
        if (!std::exchange(part.is_repeat, true) && part.is_flop()) ++copies.extra_flops;
      }
    }
    parser_.known_values_[key] = node;
    return node;
  }

  Parser& parser_;
  const Definition& definition_;
  std::string_view text_;
  Triple shift_;
  std::size_t at_ = 0;
};

Parser::Parser(const Workload& work, std::vector<Definition> values, std::string where)
    : work_(work), values_(std::move(values)), where_(std::move(where)) {}

std::vector<std::string> Parser::warnings() const {
  constexpr int kFlopsWorthAStage = 4;
  std::vector<std::string> texts;
  for (const auto& [name, copies] : copies_) {
    if (copies.extra_flops < kFlopsWorthAStage) continue;
    texts.push_back(
        fmt::format("the let '{}' is computed {} times over, once for each offset at which it is used. As a "
                    "field in an earlier stage of kernel.stages it would be computed once",
                    name, copies.count));
  }
  return texts;
}

int Parser::parse(const Definition& definition, Triple shift) {
  return Reader(*this, definition, shift).whole();
}

}  // namespace wsesim::stencil
