// The syntax tree of one file. The parser resolves each name to a local slot or a global declaration.
#pragma once

#include <deque>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "kernels/csl/syntax/source.hpp"

namespace wsesim::csl {

enum class Operator : std::uint8_t {
  None,
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  BitAnd,
  BitOr,
  BitXor,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  Greater,
  GreaterOrEqual,
  Negate,
  BitNot,
  Not,
};

struct Node {
  // Each is followed by its children. One in brackets may be null.
  enum class Kind : std::uint8_t {
    Integer,
    Float,
    String,
    Local,         // `slot` is its place in the frame.
    Global,        // `slot` is its place in SyntaxTree::globals.
    Predefined,    // Any other name: a built-in type or value, or a mistake.
    Member,        // object
    Index,         // object, indices...
    Dereference,   // pointer
    AddressOf,     // place
    Call,          // function, arguments...
    Builtin,       // arguments...
    Unary,         // operand
    Binary,        // left, right
    And,           // left, right
    Or,            // left, right
    Assign,        // place, value
    If,            // condition, then, [else]
    While,         // condition, body, [step]
    For,           // sequence, body, element, [index]
    Switch,        // value, cases...
    Case,          // body, values...; no values for `else`
    Block,         // statements...
    Break,         // [value]
    Continue,      //
    Return,        // [value]
    Comptime,      // expression
    Variable,      // [type], [value], [alignment], [section], [link name]
    Function,      // result type, [body], [link name], parameters...
    Literal,       // [type], fields or elements...
    Field,         // [value or type]
    ArrayType,     // element, dimensions...
    PointerType,   // pointee
    FunctionType,  // result, parameters...
    StructType,    // fields...
    EnumType,      // [integer type], fields...
    TensorAccess,  // access, then a variable and an extent for each loop
  };
  enum Flag : std::uint16_t {
    kConst = 1 << 0,
    kParam = 1 << 1,
    kComptime = 1 << 2,
    kExport = 1 << 3,
    kExtern = 1 << 4,
    kInline = 1 << 5,
    kNoInline = 1 << 6,
    kTask = 1 << 7,
    kMany = 1 << 8,  // [*]T
    kPacked = 1 << 9,
    kUnion = 1 << 10,
    kAddressTaken = 1 << 11,      // Of a local.
    kPartAddressTaken = 1 << 13,  // Of a field or an element of it, or of what it points to.
    kImports = 1 << 12,           // A global whose value calls @import_module.
  };

  Kind kind = Kind::Block;
  Operator op = Operator::None;
  std::uint16_t flags = 0;
  int slot = 0;
  int frame_size = 0;  // Of something at the top level: the slots of all locals in it.
  Position at;
  std::string_view text;  // A name, a label or a string.
  std::vector<const Node*> children;
  const Node* target = nullptr;  // The loop or block of a break or continue, or a local's declaration.
  Wide integer = 0;
  double real = 0;

  // What the evaluator looked up here last. A layout visits one node millions of times.
  mutable const void* cached_for = nullptr;
  mutable int cached_index = -1;

  bool has(Flag flag) const { return (flags & flag) != 0; }
  const Node& operator[](std::size_t index) const { return *children[index]; }
  std::span<const Node* const> from(std::size_t first) const { return std::span(children).subspan(first); }
};

struct SyntaxTree {
  std::shared_ptr<const SourceFile> file;
  std::vector<const Node*> globals;  // Variables and functions.
  std::unordered_map<std::string_view, int> global_by_name;
  std::vector<const Node*> comptime_blocks;
  const Node* layout = nullptr;

  std::deque<Node> nodes;
  std::deque<std::string> strings;
};

std::unique_ptr<SyntaxTree> parse(std::shared_ptr<const SourceFile> file);

}  // namespace wsesim::csl
