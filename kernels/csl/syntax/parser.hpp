// A recursive-descent parser.
#pragma once

#include <algorithm>
#include <utility>

#include "kernels/csl/syntax/lexer.hpp"
#include "kernels/csl/syntax/tree.hpp"

namespace wsesim::csl {

class Parser {
 public:
  explicit Parser(SyntaxTree& tree) : tree_(tree), tokens_(split_into_tokens(*tree.file)) {}
  void parse_file();

 private:
  using Kind = Node::Kind;

  // Counts one level of nesting while it lives.
  class Nesting {
   public:
    explicit Nesting(Parser& parser);
    Nesting(const Nesting&) = delete;
    ~Nesting() { --parser_.depth_; }

   private:
    Parser& parser_;
  };

  // Tokens.
  const Token& peek(std::size_t ahead = 0) const {
    return tokens_[std::min(next_ + ahead, tokens_.size() - 1)];
  }
  bool sees(std::string_view text, std::size_t ahead = 0) const { return peek(ahead).text == text; }
  const Token& take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  const Token& word();
  const Token& name();
  [[noreturn]] void unexpected(std::string_view wanted) const;
  Node* make(Kind kind, const Token& token, std::initializer_list<const Node*> children = {});
  // Parses `item, item, ...` up to `closer`, which it takes.
  template <class Item>
  void list(std::string_view closer, Item item) {
    const bool outer = std::exchange(allows_literal_, true);
    while (!sees(closer)) {
      item();
      if (!accept(",")) break;
    }
    expect(closer);
    allows_literal_ = outer;
  }

  // Declarations.
  void top_level();
  void add_global(Node* declaration);
  Node* variable(std::uint16_t flags);
  Node* function(std::uint16_t flags);
  Node* parameter();
  const Node* attribute(std::string_view keyword);
  Node* new_local(const Token& token);
  void declare(Node* local);

  // statements.cpp
  const Node* statement();
  bool sees_construct() const;
  const Node* construct();
  const Node* body();
  const Node* assignment();
  Node* block(std::string_view label = {});
  const Node* if_construct();
  const Node* loop(std::string_view label);
  const Node* switch_construct();
  const Node* jump();

  // expressions.cpp
  const Node* expression(int least_precedence = 1);
  const Node* parenthesised();
  const Node* prefixed();
  const Node* type_expression();
  const Node* suffixed(const Node* object);
  const Node* primary();
  const Node* identifier();
  const Node* literal(const Node* type);
  const Node* function_type();
  const Node* container_type();
  const Node* tensor_access();
  static Operator assignment_operator(std::string_view text);
  static bool is_keyword(std::string_view text);

  SyntaxTree& tree_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
  bool allows_literal_ = true;             // Not in a function's result type, where `{` starts the body.
  bool has_imported_ = false;              // In this declaration.
  int frame_size_ = 0;                     // The same.
  std::vector<Node*> locals_;              // Those in scope.
  std::vector<const Node*> jump_targets_;  // The loops and labelled blocks around this point.
};

}  // namespace wsesim::csl
