// The parser's expressions. The manual gives no precedence, so this is Zig's.
#include <algorithm>
#include <array>

#include "kernels/csl/syntax/parser.hpp"

namespace wsesim::csl {
namespace {

struct Infix {
  std::string_view text;
  int precedence;
  Operator op;
};

constexpr int kComparison = 3;
constexpr std::array<Infix, 18> kInfixes{{
    {"or", 1, Operator::None},
    {"and", 2, Operator::None},
    {"==", kComparison, Operator::Equal},
    {"!=", kComparison, Operator::NotEqual},
    {"<", kComparison, Operator::Less},
    {"<=", kComparison, Operator::LessOrEqual},
    {">", kComparison, Operator::Greater},
    {">=", kComparison, Operator::GreaterOrEqual},
    {"&", 4, Operator::BitAnd},
    {"|", 4, Operator::BitOr},
    {"^", 4, Operator::BitXor},
    {"<<", 5, Operator::ShiftLeft},
    {">>", 5, Operator::ShiftRight},
    {"+", 6, Operator::Add},
    {"-", 6, Operator::Subtract},
    {"*", 7, Operator::Multiply},
    {"/", 7, Operator::Divide},
    {"%", 7, Operator::Remainder},
}};

const Infix* find_infix(std::string_view text) {
  const auto found = std::ranges::find(kInfixes, text, &Infix::text);
  return found == kInfixes.end() ? nullptr : &*found;
}

// The local that a place such as `a.b[i]` is part of, if any.
const Node* root_local(const Node* place) {
  while (place->kind == Node::Kind::Member || place->kind == Node::Kind::Index) place = place->children[0];
  return place->kind == Node::Kind::Local ? place->target : nullptr;
}

}  // namespace

Operator Parser::assignment_operator(std::string_view text) {
  const Infix* infix = text.ends_with('=') ? find_infix(text.substr(0, text.size() - 1)) : nullptr;
  return infix != nullptr && infix->precedence > kComparison ? infix->op : Operator::None;
}

bool Parser::is_keyword(std::string_view text) {
  constexpr std::array<std::string_view, 28> kKeywords{
      "align",  "and",    "anytype", "asm",  "break", "comptime", "const", "continue",   "else",   "enum",
      "export", "extern", "fn",      "for",  "if",    "inline",   "or",    "noinline",   "packed", "param",
      "return", "struct", "switch",  "task", "union", "var",      "while", "linksection"};
  return std::ranges::find(kKeywords, text) != kKeywords.end();
}

const Node* Parser::expression(int least_precedence) {
  const Node* left = prefixed();
  while (const Infix* infix = find_infix(peek().text)) {
    if (infix->precedence < least_precedence) break;
    const Kind kind = infix->op != Operator::None ? Kind::Binary : sees("or") ? Kind::Or : Kind::And;
    Node* node = make(kind, take());
    node->op = infix->op;
    node->children = {left, expression(infix->precedence + 1)};
    left = node;
  }
  return left;
}

const Node* Parser::parenthesised() {
  expect("(");
  const bool outer = std::exchange(allows_literal_, true);
  const Node* inner = expression();
  allows_literal_ = outer;
  expect(")");
  return inner;
}

const Node* Parser::prefixed() {
  if (sees_construct()) return construct();
  const Nesting nesting(*this);
  if (sees("return") || sees("break") || sees("continue")) return jump();
  if (sees("-") || sees("~") || sees("!") || sees("&")) {
    const Operator op = sees("-") ? Operator::Negate : sees("~") ? Operator::BitNot : Operator::Not;
    const Kind kind = sees("&") ? Kind::AddressOf : Kind::Unary;
    Node* node = make(kind, take());
    node->op = op;
    node->children = {prefixed()};
    if (kind == Kind::AddressOf) {
      const auto local = std::ranges::find(locals_, root_local(node->children[0]));
      const bool is_whole = node->children[0]->kind == Kind::Local;
      if (local != locals_.end()) (*local)->flags |= is_whole ? Node::kAddressTaken : Node::kPartAddressTaken;
    }
    return node;
  }
  const Node* node = type_expression();
  return allows_literal_ && sees("{") ? suffixed(literal(node)) : node;
}

const Node* Parser::type_expression() {
  if (!sees("*") && !sees("[")) return suffixed(primary());
  const Nesting nesting(*this);
  const bool is_pointer = sees("*") || sees("*", 1);
  Node* node = make(is_pointer ? Kind::PointerType : Kind::ArrayType, take(), {nullptr});
  if (!is_pointer) {
    if (sees("]")) unexpected("the array's size");
    list("]", [&] { node->children.push_back(expression()); });
  } else {
    if (node->text == "[") {
      take();
      expect("]");
      node->flags = Node::kMany;
    }
    if (accept("const")) node->flags |= Node::kConst;
  }
  node->children[0] = type_expression();
  return node;
}

const Node* Parser::suffixed(const Node* object) {
  while (true) {
    if (sees(".*")) {
      object = make(Kind::Dereference, take(), {object});
    } else if (accept(".")) {
      object = make(Kind::Member, word(), {object});
    } else if (sees("(") || sees("[")) {
      const bool is_call = sees("(");
      Node* node = make(is_call ? Kind::Call : Kind::Index, take(), {object});
      node->at = object->at;
      if (!is_call && sees("]")) unexpected("an index");
      list(is_call ? ")" : "]", [&] { node->children.push_back(expression()); });
      object = node;
    } else {
      return object;
    }
  }
}

const Node* Parser::primary() {
  const Token& token = peek();
  if (token.kind == Token::Kind::Integer || token.kind == Token::Kind::Float) {
    Node* node = make(token.kind == Token::Kind::Float ? Kind::Float : Kind::Integer, take());
    node->integer = token.integer;
    node->real = token.real;
    return node;
  }
  if (token.kind == Token::Kind::String) {
    Node* node = make(Kind::String, take());
    node->text = tree_.strings.emplace_back(token.bytes);
    return node;
  }
  if (token.kind == Token::Kind::Builtin) {
    Node* node = make(Kind::Builtin, take());
    has_imported_ |= node->text == "@import_module";
    expect("(");
    list(")", [&] { node->children.push_back(expression()); });
    return node;
  }
  if (sees("(")) return parenthesised();
  if (sees("|")) return tensor_access();
  if (sees(".") && sees("{", 1)) {
    take();
    return literal(nullptr);
  }
  if (sees("fn") || sees("task")) return function_type();
  if (sees("struct") || sees("union") || sees("enum") || sees("packed") || sees("extern"))
    return container_type();
  if (sees("asm")) throw CompileError(token.at, "asm, inline assembly, is not supported");
  if (token.kind != Token::Kind::Word || is_keyword(token.text)) unexpected("an expression");
  return identifier();
}

const Node* Parser::identifier() {
  Node* node = make(Kind::Predefined, take());
  const auto local = std::find_if(locals_.rbegin(), locals_.rend(),
                                  [&](const Node* each) { return each->text == node->text; });
  if (local != locals_.rend()) {
    node->kind = Kind::Local;
    node->target = *local;
    node->slot = (*local)->slot;
  }
  return node;
}

const Node* Parser::literal(const Node* type) {
  Node* node = make(Kind::Literal, take(), {type});
  if (type != nullptr) node->at = type->at;
  list("}", [&] {
    const bool is_named = sees(".") && peek(1).kind == Token::Kind::Word;
    if (node->children.size() > 1 && is_named != (node->children[1]->kind == Kind::Field))
      throw CompileError(peek().at, "either all fields have names, or none has");
    if (!is_named) return node->children.push_back(expression());
    take();
    Node* field = make(Kind::Field, take());
    if (std::ranges::find(node->from(1), field->text, &Node::text) != node->from(1).end())
      throw CompileError(field->at, fmt::format("the field '{}' is given twice", field->text));
    expect("=");
    field->children = {expression()};
    node->children.push_back(field);
  });
  return node;
}

const Node* Parser::function_type() {
  const Nesting nesting(*this);
  Node* node = make(Kind::FunctionType, take(), {nullptr});
  node->flags = node->text == "task" ? Node::kTask : 0;
  expect("(");
  list(")", [&] {
    if (peek().kind == Token::Kind::Word && sees(":", 1)) next_ += 2;
    node->children.push_back(expression());
  });
  node->children[0] = type_expression();
  return node;
}

const Node* Parser::container_type() {
  std::uint16_t flags = accept("packed") ? Node::kPacked : accept("extern") ? Node::kExtern : 0;
  if (!sees("struct") && !sees("union") && !sees("enum")) unexpected("'struct' or 'union'");
  if (sees("union")) flags |= Node::kUnion;
  const bool is_enum = sees("enum");
  Node* node = make(is_enum ? Kind::EnumType : Kind::StructType, take());
  node->flags = flags;
  if (is_enum) node->children = {sees("(") ? parenthesised() : nullptr};
  expect("{");
  list("}", [&] {
    Node* field = make(Kind::Field, word(), {nullptr});
    const auto earlier = node->from(is_enum ? 1 : 0);
    if (std::ranges::find(earlier, field->text, &Node::text) != earlier.end())
      throw CompileError(field->at, fmt::format("'{}' is declared twice", field->text));
    if (!is_enum) expect(":");
    if (!is_enum || accept("=")) field->children[0] = expression();
    node->children.push_back(field);
  });
  return node;
}

const Node* Parser::tensor_access() {
  Node* node = make(Kind::TensorAccess, take(), {nullptr});
  std::vector<Node*> variables;
  std::vector<const Node*> extents;
  list("|", [&] { variables.push_back(new_local(name())); });
  expect("{");
  list("}", [&] { extents.push_back(expression()); });
  if (variables.empty() || variables.size() != extents.size())
    throw CompileError(node->at, "a tensor access needs one extent for each of its variables");
  expect("->");
  const std::size_t outer_locals = locals_.size();
  for (std::size_t loop = 0; loop < variables.size(); ++loop) {
    declare(variables[loop]);
    node->children.insert(node->children.end(), {variables[loop], extents[loop]});
  }
  node->children[0] = suffixed(primary());
  locals_.resize(outer_locals);
  if (node->children[0]->kind != Kind::Index)
    throw CompileError(node->children[0]->at, "a tensor access ends in an indexed array");
  return node;
}

}  // namespace wsesim::csl
