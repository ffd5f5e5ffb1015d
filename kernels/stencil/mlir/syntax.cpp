#include "kernels/stencil/mlir/syntax.hpp"

#include <algorithm>
#include <cctype>

#include "sim/core/error.hpp"

namespace wsesim::stencil::mlir {
namespace {

constexpr int kMaxDepth = 32;

struct Token {
  std::string text;  // Empty at the end.
  int line = 0;

  bool is_value() const { return text.starts_with('%'); }
  bool is_number() const {
    return text.size() > text.starts_with('-') && std::isdigit(text[text.starts_with('-')]) != 0;
  }
  bool is_word() const { return !text.empty() && (std::isalpha(text[0]) != 0 || text[0] == '_'); }
  bool opens() const { return text == "(" || text == "[" || text == "{" || text == "<"; }
  bool closes() const { return text == ")" || text == "]" || text == "}" || text == ">"; }
};

std::size_t token_length(std::string_view text) {
  const auto is_alnum = [](unsigned char letter) { return std::isalnum(letter) != 0; };
  if (text.starts_with("->")) return 2;
  if (text[0] == '"') return std::min(text.find_first_of("\"\n", 1), text.size() - 1) + 1;
  if (!is_alnum(text[0]) && std::string_view("%^@#!_-").find(text[0]) == std::string_view::npos) return 1;
  const bool is_number = std::isdigit(static_cast<unsigned char>(text[0])) != 0 || text[0] == '-';
  std::size_t length = 1;
  for (; length < text.size(); ++length) {
    const char letter = text[length];
    const bool is_exponent =
        is_number && (letter == '-' || letter == '+') && (text[length - 1] | 0x20) == 'e';
    if (!is_alnum(letter) && letter != '_' && letter != '.' && letter != '$' && !is_exponent &&
        !(letter == '#' && text[0] == '%'))
      break;
  }
  return length;
}

std::vector<Token> tokens_of(std::string_view text) {
  std::vector<Token> tokens;
  int line = 1;
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  while (!text.empty()) {
    std::size_t length = 1;
    if (text.starts_with("//")) {
      length = std::min(text.find('\n'), text.size());
    } else if (std::isspace(static_cast<unsigned char>(text[0])) == 0) {
      length = token_length(text);
      tokens.push_back({std::string(text.substr(0, length)), line});
    }
    line += text[length - 1] == '\n' ? 1 : 0;
    text.remove_prefix(length);
  }
  tokens.push_back({"", line});
  return tokens;
}

class TextReader {
 public:
  TextReader(const std::string& name, std::string_view text) : name_(name), tokens_(tokens_of(text)) {}

  std::vector<Operation> whole() {
    std::vector<Operation> operations;
    while (!peek().text.empty()) operations.push_back(operation());
    return operations;
  }

 private:
  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(at_ + ahead, tokens_.size() - 1)];
  }
  const Token& next() {
    if (peek().text.empty()) fail("the file ends too early");
    return tokens_[at_++];
  }
  bool take(std::string_view text) {
    if (peek().text != text) return false;
    ++at_;
    return true;
  }
  [[noreturn]] void fail(std::string_view reason) const {
    throw InputError("{}:{}: {}", name_, peek().line, reason);
  }

  // The tokens of a bracket that opens here, up to the one that closes it.
  std::vector<Token> bracket() {
    std::vector<Token> inside;
    for (int depth = 0; inside.empty() || depth > 0;) {
      inside.push_back(next());
      depth += inside.back().opens() ? 1 : inside.back().closes() ? -1 : 0;
    }
    return inside;
  }

  Argument argument() {
    Argument found{next().text};
    if (!take(":")) return found;
    found.type = next().text;
    if (peek().text != "<") return found;
    for (const Token& token : bracket()) {
      if (token.text.starts_with('#') || token.text == "?") found.bounds.emplace_back();
      if (token.is_number()) found.bounds.emplace_back(std::strtoll(token.text.c_str(), nullptr, 10));
      if (token.text.find('f') != std::string::npos)
        found.element = token.text.substr(token.text.rfind('x') + 1);
    }
    return found;
  }

  // "(%a : type, ...)", or "(%a = %b : type, ...)", which also names operands.
  void arguments(Operation& op) {
    for (next(); !take(")"); take(",")) {
      if (!peek().is_value()) {
        peek().opens() ? void(bracket()) : void(next());
      } else if (peek(1).text == "=") {
        op.arguments.push_back({next().text});
        next();
        op.operands.push_back(argument().name);
      } else {
        op.arguments.push_back(argument());
      }
    }
  }

  void region(Operation& op) {
    if (++depth_ > kMaxDepth) fail(fmt::format("regions are nested past the limit of {} levels", kMaxDepth));
    next();
    if (peek().text.starts_with('^')) {
      next();
      if (peek().text == "(") arguments(op);
      take(":");
    }
    while (!take("}")) op.body.push_back(operation());
    --depth_;
  }

  // A dictionary of attributes begins with a name and then = , or }, where a region begins with an operation.
  bool region_opens() const {
    if (peek().text != "{") return false;
    const bool is_name = peek(1).is_word() || peek(1).text.starts_with('"');
    const bool ends_region = peek(1).text.ends_with("return") || peek(1).text.ends_with("yield");
    return !is_name || ends_region || (peek(2).text != "=" && peek(2).text != "," && peek(2).text != "}");
  }

  // An operation ends with its line, unless a bracket is open or the next line plainly goes on.
  bool goes_on(int depth) const {
    const Token& last = tokens_[at_ - 1];
    if (depth > 0) return true;
    if (peek().text.empty() || peek().text == "}") return false;
    const auto joins = [](const Token& token) {
      return token.text == "->" || token.text == ":" || token.text == "," || token.text == "to";
    };
    return peek().line == last.line || joins(last) || joins(peek()) || peek().opens() ||
           peek().text == "iter_args";
  }

  void results(Operation& op) {
    for (; peek().is_value(); take(",")) {
      const std::string name = next().text;
      const long count = take(":") ? std::min(1000L, std::strtol(next().text.c_str(), nullptr, 10)) : 1;
      for (long index = 0; index < count; ++index)
        op.results.push_back(count > 1 ? fmt::format("{}#{}", name, index) : name);
    }
    if (!op.results.empty() && !take("=")) fail("expected = after the results");
  }

  Operation operation() {
    Operation op{.line = peek().line};
    results(op);
    const bool is_generic = peek().text.starts_with('"');
    if (!is_generic && !peek().is_word() && !peek().text.empty())
      fail(fmt::format("expected an operation, not '{}'", peek().text));
    op.name = next().text;
    std::erase(op.name, '"');
    if (op.name == "scf.for" && !is_generic && peek(1).text == "=") op.arguments.push_back({next().text});
    const bool lists_arguments =
        !is_generic && (op.name == "func.func" || op.name == "scf.for" || op.name == "stencil.apply");
    for (int depth = 0; goes_on(depth);) {
      if (region_opens()) {
        region(op);
      } else if (lists_arguments && peek().text == "(" && peek(1).is_value() &&
                 tokens_[at_ - 1].text != "outs") {
        arguments(op);
      } else if ((peek().text.starts_with('!') || peek().text == "array" || peek().text == "fastmath") &&
                 peek(1).text == "<") {
        next();
        bracket();
      } else {
        const Token& token = next();
        depth += token.opens() ? 1 : token.closes() ? -1 : 0;
        const bool is_literal =
            token.is_number() || token.is_word() || (token.text.starts_with('#') && peek().text != "<");
        if (token.is_value()) op.operands.push_back(token.text);
        if (is_literal && peek().text != "=" && token.text != "to") op.literals.push_back(token.text);
      }
    }
    return op;
  }

  const std::string& name_;
  std::vector<Token> tokens_;
  std::size_t at_ = 0;
  int depth_ = 0;
};

}  // namespace

std::vector<Operation> parse(const std::string& name, std::string_view text) {
  return TextReader(name, text).whole();
}

}  // namespace wsesim::stencil::mlir
