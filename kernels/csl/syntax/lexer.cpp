#include "kernels/csl/syntax/lexer.hpp"

#include <array>
#include <charconv>

namespace wsesim::csl {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

int digit_value(char c) {
  if (is_digit(c)) return c - '0';
  return is_letter(c) && c != '_' ? (c | ' ') - 'a' + 10 : 99;
}

class Lexer {
 public:
  explicit Lexer(const SourceFile& file) : file_(file), text_(file.text) {
    if (text_.starts_with("\xef\xbb\xbf")) next_ = 3;
  }

  Token next() {
    skip_blanks();
    Token token;
    const std::size_t start = next_;
    token.at = here();
    if (next_ == text_.size()) return token;
    if (is_letter(peek()) || peek() == '@') {
      token.kind = take() == '@' ? Token::Kind::Builtin : Token::Kind::Word;
      while (is_letter(peek()) || is_digit(peek())) ++next_;
    } else if (is_digit(peek())) {
      number(token);
    } else if (peek() == '"' || peek() == '\'') {
      quoted(token);
    } else {
      symbol(token);
    }
    token.text = text_.substr(start, next_ - start);
    return token;
  }

 private:
  char peek(std::size_t ahead = 0) const {
    return next_ + ahead < text_.size() ? text_[next_ + ahead] : '\0';
  }
  char take() { return next_ < text_.size() ? text_[next_++] : '\0'; }
  Position here() const { return {&file_, line_, static_cast<int>(next_ - line_start_) + 1}; }

  void skip_blanks() {
    while (next_ < text_.size()) {
      if (peek() == '/' && peek(1) == '/') {
        next_ = std::min(text_.find('\n', next_), text_.size());
      } else if (peek() == '\n') {
        ++line_;
        line_start_ = ++next_;
      } else if (peek() == ' ' || peek() == '\t' || peek() == '\r' || peek() == '\f') {
        ++next_;
      } else {
        return;
      }
    }
  }

  void number(Token& token) {
    int base = 10;
    if (const std::size_t prefix = std::string_view("box").find(static_cast<char>(peek(1) | ' '));
        peek() == '0' && prefix != std::string_view::npos) {
      base = std::array{2, 8, 16}[prefix];
      next_ += 2;
    }
    std::string digits;
    const auto take_digits = [&](int in_base) {
      for (; digit_value(peek()) < in_base || peek() == '_'; ++next_) {
        if (peek() != '_') digits += peek();
      }
    };
    take_digits(base);
    const std::size_t whole_digits = digits.size();
    if (base >= 10 && peek() == '.' && peek(1) != '.') {
      digits += take();
      take_digits(base);
    }
    if (base >= 10 && (peek() | ' ') == (base == 10 ? 'e' : 'p')) {
      digits += take();
      if (peek() == '-' || peek() == '+') digits += take();
      take_digits(10);
    }
    if (whole_digits == 0 || is_letter(peek()) || is_digit(peek()))
      throw CompileError(token.at, "this is not a valid number");

    if (digits.size() > whole_digits) {
      token.kind = Token::Kind::Float;
      const char* end = digits.data() + digits.size();
      const auto format = base == 16 ? std::chars_format::hex : std::chars_format::general;
      const auto [last, fault] = std::from_chars(digits.data(), end, token.real, format);
      if (fault != std::errc{} || last != end) throw CompileError(token.at, "this is not a valid number");
      return;
    }
    token.kind = Token::Kind::Integer;
    Wide value = 0;
    for (const char digit : digits) {
      if (__builtin_mul_overflow(value, base, &value) ||
          __builtin_add_overflow(value, digit_value(digit), &value))
        throw CompileError(token.at, "an integer of more than 127 bits is not supported");
    }
    token.integer = value;
  }

  char escaped() {
    const Position at = here();
    const char letter = take();
    if (letter == 'x' && digit_value(peek()) < 16 && digit_value(peek(1)) < 16) {
      const int high = digit_value(take());
      return static_cast<char>(high * 16 + digit_value(take()));
    }
    const std::size_t known = std::string_view("nrt0\\'\"").find(letter);
    if (known == std::string_view::npos) throw CompileError(at, "this is not a valid escape");
    return "\n\r\t\0\\'\""[known];
  }

  void quoted(Token& token) {
    const char quote = take();
    while (peek() != quote) {
      if (next_ == text_.size() || peek() == '\n')
        throw CompileError(token.at, "the closing quote is missing");
      const char letter = take();
      token.bytes += letter == '\\' ? escaped() : letter;
    }
    ++next_;
    token.kind = quote == '"' ? Token::Kind::String : Token::Kind::Integer;
    if (quote == '"') return;
    if (token.bytes.size() != 1) throw CompileError(token.at, "a character literal holds one byte");
    token.integer = static_cast<unsigned char>(token.bytes[0]);
  }

  void symbol(Token& token) {
    constexpr std::array<std::string_view, 19> kLong{
        "<<=", ">>=", "<<", ">>", "<=", ">=", "==", "!=", "+=", "-=",
        "*=",  "/=",  "%=", "&=", "|=", "^=", "->", "=>", ".*"};
    token.kind = Token::Kind::Symbol;
    for (const std::string_view candidate : kLong) {
      if (text_.substr(next_).starts_with(candidate)) {
        next_ += candidate.size();
        return;
      }
    }
    if (peek() == '/' && peek(1) == '*') throw CompileError(token.at, "CSL has only // comments");
    if (std::string_view("+-*/%&|^~!<>=.,;:()[]{}").find(peek()) == std::string_view::npos)
      throw CompileError(token.at, "this character has no meaning in CSL");
    ++next_;
  }

  const SourceFile& file_;
  std::string_view text_;
  std::size_t next_ = 0;
  std::size_t line_start_ = 0;
  int line_ = 1;
};

}  // namespace

std::vector<Token> split_into_tokens(const SourceFile& file) {
  Lexer lexer(file);
  std::vector<Token> tokens;
  do {
    tokens.push_back(lexer.next());
  } while (tokens.back().kind != Token::Kind::End);
  return tokens;
}

}  // namespace wsesim::csl
