// The parser's blocks, branches, loops and jumps.
#include <algorithm>

#include "kernels/csl/syntax/parser.hpp"

namespace wsesim::csl {

Node* Parser::block(std::string_view label) {
  Node* node = make(Kind::Block, peek());
  node->text = label;
  expect("{");
  const bool outer = std::exchange(allows_literal_, true);
  const std::size_t outer_locals = locals_.size();
  if (!label.empty()) jump_targets_.push_back(node);
  while (!accept("}")) {
    if (peek().kind == Token::Kind::End) throw CompileError(node->at, "this '{' is never closed");
    if (!accept(";")) node->children.push_back(statement());
  }
  if (!label.empty()) jump_targets_.pop_back();
  locals_.resize(outer_locals);
  allows_literal_ = outer;
  return node;
}

const Node* Parser::statement() {
  const std::size_t keyword = sees("comptime") ? 1 : 0;
  if (sees("const", keyword) || sees("var", keyword)) {
    Node* local = variable(accept("comptime") ? Node::kComptime : 0);
    declare(local);
    return local;
  }
  const bool is_construct = sees_construct();
  const Node* node = body();
  if (!is_construct || tokens_[next_ - 1].text != "}") expect(";");
  return node;
}

bool Parser::sees_construct() const {
  if (peek().kind == Token::Kind::Word && sees(":", 1))
    return sees("{", 2) || sees("for", 2) || sees("while", 2) || sees("inline", 2);
  return sees("{") || sees("if") || sees("while") || sees("for") || sees("inline") || sees("switch") ||
         sees("comptime");
}

// No operator continues a construct here, so that the next statement may start with one.
const Node* Parser::body() { return sees_construct() ? construct() : assignment(); }

const Node* Parser::construct() {
  const Nesting nesting(*this);
  std::string_view label;
  if (peek().kind == Token::Kind::Word && sees(":", 1)) {
    const Token& token = name();
    label = token.text;
    if (std::ranges::find(jump_targets_, label, &Node::text) != jump_targets_.end())
      throw CompileError(token.at, fmt::format("the label '{}' is already in use", label));
    take();
  }
  if (sees("{")) return block(label);
  if (sees("if")) return if_construct();
  if (sees("switch")) return switch_construct();
  if (!sees("comptime")) return loop(label);
  Node* node = make(Kind::Comptime, take());
  node->children = {body()};
  return node;
}

const Node* Parser::assignment() {
  const Node* left = expression();
  const Operator op = assignment_operator(peek().text);
  if (op == Operator::None && !sees("=")) return left;
  Node* node = make(Kind::Assign, take());
  node->op = op;
  node->children = {left, expression()};
  return node;
}

const Node* Parser::if_construct() {
  Node* node = make(Kind::If, take());
  node->children = {parenthesised(), body(), nullptr};
  if (sees(";") && sees("else", 1)) take();
  if (sees("else") && !sees("=>", 1)) {
    take();
    node->children[2] = body();
  }
  return node;
}

const Node* Parser::loop(std::string_view label) {
  const bool is_inline = accept("inline");
  if (!sees("for") && !sees("while")) unexpected("a loop");
  const Token& keyword = take();
  Node* node = make(keyword.text == "for" ? Kind::For : Kind::While, keyword);
  node->text = label;
  node->flags = is_inline ? Node::kInline : 0;
  node->children = {parenthesised(), nullptr, nullptr, nullptr};
  const std::size_t outer_locals = locals_.size();
  if (node->kind == Kind::For) {
    expect("|");
    for (std::size_t child = 2; child == 2 || (child == 3 && accept(",")); ++child) {
      Node* capture = new_local(name());
      declare(capture);
      node->children[child] = capture;
    }
    expect("|");
  } else if (accept(":")) {
    expect("(");
    node->children[2] = body();
    expect(")");
  }
  jump_targets_.push_back(node);
  node->children[1] = body();
  jump_targets_.pop_back();
  locals_.resize(outer_locals);
  return node;
}

const Node* Parser::switch_construct() {
  Node* node = make(Kind::Switch, take());
  node->children = {parenthesised()};
  expect("{");
  list("}", [&] {
    Node* arm = make(Kind::Case, peek(), {nullptr});
    if (accept("else")) {
      expect("=>");
    } else {
      arm->children.push_back(expression());
      if (!accept(",") && !sees("=>")) unexpected("'=>'");
      list("=>", [&] { arm->children.push_back(expression()); });
    }
    arm->children[0] = body();
    node->children.push_back(arm);
  });
  return node;
}

const Node* Parser::jump() {
  const Token& keyword = take();
  const Kind kind = keyword.text == "return"  ? Kind::Return
                    : keyword.text == "break" ? Kind::Break
                                              : Kind::Continue;
  Node* node = make(kind, keyword, {nullptr});
  if (kind != Kind::Return) {
    const std::string_view label = accept(":") ? name().text : "";
    const auto found = std::find_if(jump_targets_.rbegin(), jump_targets_.rend(), [&](const Node* around) {
      const bool is_loop = around->kind != Kind::Block;
      return label.empty() ? is_loop : around->text == label && (is_loop || kind == Kind::Break);
    });
    if (found == jump_targets_.rend()) {
      throw CompileError(keyword.at, label.empty() ? fmt::format("this '{}' is in no loop", keyword.text)
                                                   : fmt::format("no label '{}' encloses this", label));
    }
    node->target = *found;
  }
  if (kind != Kind::Continue && !sees(";") && !sees(",") && !sees("}") && !sees(")") && !sees("else"))
    node->children[0] = expression();
  return node;
}

}  // namespace wsesim::csl
