#include "kernels/csl/syntax/parser.hpp"

namespace wsesim::csl {

std::unique_ptr<SyntaxTree> parse(std::shared_ptr<const SourceFile> file) {
  auto tree = std::make_unique<SyntaxTree>();
  tree->file = std::move(file);
  Parser(*tree).parse_file();
  return tree;
}

Parser::Nesting::Nesting(Parser& parser) : parser_(parser) {
  constexpr int kDeepest = 1000;
  if (++parser.depth_ > kDeepest)
    throw CompileError(parser.peek().at, fmt::format("this is nested more than {} levels deep", kDeepest));
}

const Token& Parser::take() {
  const Token& token = peek();
  next_ = std::min(next_ + 1, tokens_.size() - 1);
  return token;
}

bool Parser::accept(std::string_view text) {
  if (!sees(text)) return false;
  take();
  return true;
}

void Parser::expect(std::string_view text) {
  if (accept(text)) return;
  if (text != ";" || next_ == 0) unexpected(fmt::format("'{}'", text));
  Position end = tokens_[next_ - 1].at;
  end.column += static_cast<int>(tokens_[next_ - 1].text.size());
  throw CompileError(end, "expected ';' here");
}

const Token& Parser::word() {
  if (peek().kind != Token::Kind::Word) unexpected("a name");
  return take();
}

const Token& Parser::name() {
  if (is_keyword(peek().text)) unexpected("a name");
  return word();
}

void Parser::unexpected(std::string_view wanted) const {
  constexpr std::size_t kLongestQuote = 40;
  if (peek().kind == Token::Kind::End)
    throw CompileError(peek().at, fmt::format("expected {}, but the file ends", wanted));
  throw CompileError(
      peek().at, fmt::format("expected {}, but found '{}'", wanted, peek().text.substr(0, kLongestQuote)));
}

Node* Parser::make(Kind kind, const Token& token, std::initializer_list<const Node*> children) {
  return &tree_.nodes.emplace_back(
      Node{.kind = kind, .at = token.at, .text = token.text, .children = children});
}

void Parser::parse_file() {
  while (peek().kind != Token::Kind::End) {
    if (!accept(";")) top_level();
  }
  for (Node& node : tree_.nodes) {
    if (node.kind != Kind::Predefined) continue;
    if (const auto found = tree_.global_by_name.find(node.text); found != tree_.global_by_name.end()) {
      node.kind = Kind::Global;
      node.slot = found->second;
    }
  }
}

void Parser::top_level() {
  frame_size_ = 0;
  has_imported_ = false;
  if (sees("comptime") || sees("layout")) {
    const Token& keyword = take();
    if (keyword.text == "layout" && tree_.layout != nullptr)
      throw CompileError(keyword.at, "a file has only one layout block");
    Node* code = block();
    code->frame_size = frame_size_;
    code->at = keyword.at;
    (keyword.text == "layout" ? tree_.layout : tree_.comptime_blocks.emplace_back()) = code;
    return;
  }
  std::uint16_t flags = accept("export") ? Node::kExport : accept("extern") ? Node::kExtern : 0;
  flags |= accept("inline") ? Node::kInline : accept("noinline") ? Node::kNoInline : 0;
  if (sees("fn") || sees("task")) return add_global(function(flags));
  if (!sees("const") && !sees("var") && !sees("param") && !sees("color")) unexpected("a declaration");
  add_global(variable(flags));
}

void Parser::add_global(Node* declaration) {
  declaration->frame_size = frame_size_;
  declaration->slot = static_cast<int>(tree_.globals.size());
  if (has_imported_ && declaration->kind == Kind::Variable) declaration->flags |= Node::kImports;
  if (!tree_.global_by_name.emplace(declaration->text, declaration->slot).second)
    throw CompileError(declaration->at, fmt::format("'{}' is declared twice", declaration->text));
  tree_.globals.push_back(declaration);
}

const Node* Parser::attribute(std::string_view keyword) {
  return accept(keyword) ? parenthesised() : nullptr;
}

Node* Parser::variable(std::uint16_t flags) {
  const Token& keyword = take();
  Node* node = make(Kind::Variable, name(), {nullptr, nullptr, nullptr, nullptr, nullptr});
  node->flags = flags;
  if (keyword.text != "var") node->flags |= Node::kConst;
  if (keyword.text == "param" || keyword.text == "color") node->flags |= Node::kParam;
  if (keyword.text == "color") node->children[0] = make(Kind::Predefined, keyword);
  if (accept(":")) node->children[0] = expression();
  for (int pass = 0; pass < 3; ++pass) {
    std::size_t child = 2;
    for (const char* each : {"align", "linksection", "linkname"}) {
      if (const Node* value = attribute(each)) node->children[child] = value;
      ++child;
    }
  }
  if (accept("=")) node->children[1] = expression();
  expect(";");
  if (node->children[1] == nullptr && !node->has(Node::kParam)) {
    if (node->has(Node::kConst) && (flags & (Node::kExtern | Node::kExport)) == 0)
      throw CompileError(node->at, fmt::format("the constant '{}' needs a value", node->text));
    if (node->children[0] == nullptr)
      throw CompileError(node->at, fmt::format("'{}' needs a type or a value", node->text));
  }
  return node;
}

Node* Parser::new_local(const Token& token) {
  Node* local = make(Kind::Variable, token, {nullptr, nullptr, nullptr, nullptr, nullptr});
  local->flags = Node::kConst;
  return local;
}

void Parser::declare(Node* local) {
  local->slot = frame_size_++;
  locals_.push_back(local);
}

Node* Parser::parameter() {
  const bool is_comptime = accept("comptime");
  Node* local = new_local(peek());
  if (is_comptime) local->flags |= Node::kComptime;
  if (sees(":", 1)) {
    name();
    take();
  } else {
    local->text = {};
  }
  if (!accept("anytype")) local->children[0] = expression();
  declare(local);
  return local;
}

Node* Parser::function(std::uint16_t flags) {
  if (take().text == "task") flags |= Node::kTask;
  Node* node = make(Kind::Function, name(), {nullptr, nullptr, nullptr});
  node->flags = flags;
  expect("(");
  list(")", [&] { node->children.push_back(parameter()); });
  const auto attributes = [&] {
    for (int pass = 0; pass < 2; ++pass) {
      attribute("linksection");  // Code has no addresses, so its section changes nothing.
      if (const Node* link_name = attribute("linkname")) node->children[2] = link_name;
    }
  };
  attributes();
  if (sees("{")) unexpected("the function's result type");
  allows_literal_ = false;
  node->children[0] = expression();
  allows_literal_ = true;
  attributes();
  if (node->has(Node::kExtern)) {
    expect(";");
  } else {
    node->children[1] = block();
  }
  locals_.clear();
  return node;
}

}  // namespace wsesim::csl
