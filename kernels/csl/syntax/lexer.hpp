// Splits CSL source into tokens.
#pragma once

#include <vector>

#include "kernels/csl/syntax/source.hpp"

namespace wsesim::csl {

struct Token {
  enum class Kind : std::uint8_t { Word, Builtin, Integer, Float, String, Symbol, End };

  Kind kind = Kind::End;
  std::string_view text;  // As written.
  Position at;
  Wide integer = 0;
  double real = 0;
  std::string bytes;  // Of a string, with its escapes replaced.
};

// The last token is End.
std::vector<Token> split_into_tokens(const SourceFile& file);

}  // namespace wsesim::csl
