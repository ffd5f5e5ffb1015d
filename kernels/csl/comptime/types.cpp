#include "kernels/csl/comptime/types.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "sim/core/types.hpp"

namespace wsesim::csl {
namespace {

using Kind = Type::Kind;

std::string fields_of(const Type& type, bool with_names) {
  std::string text;
  for (const Type::Field& field : type.fields) {
    if (text.size() > 200) return text + ", ...";
    if (!text.empty()) text += ", ";
    if (with_names && !field.name.empty()) text += fmt::format("{}: ", field.name);
    text += field.type == nullptr ? std::string(field.name) : name_of(field.type);
  }
  return text;
}

void size_scalar(Type& type) {
  type.bytes = type.scalar.bytes();
  type.alignment = static_cast<int>(std::min<std::int64_t>(type.bytes, 4));
}

void lay_out_fields(Type& type) {
  type.leaves = 0;
  for (Type::Field& field : type.fields) {
    const int alignment = field.type->alignment;
    field.offset = divide_up<std::int64_t>(type.bytes, alignment) * alignment;
    field.first_leaf = type.leaves;
    type.bytes = field.offset + field.type->bytes;
    type.leaves += field.type->leaves;
    type.alignment = std::max(type.alignment, alignment);
    type.is_comptime_only |= field.type->is_comptime_only;
    type.has_array |= field.type->has_array;
  }
  type.bytes = divide_up<std::int64_t>(type.bytes, type.alignment) * type.alignment;
}

void pack_fields(Type& type) {
  std::int64_t bits = 0;
  for (Type::Field& field : type.fields) {
    field.offset = type.has(Node::kUnion) ? 0 : bits;
    bits = std::max(bits, field.offset + field.type->bits());
    if (field.type->is_comptime_only || bits > 64) {
      throw CompileError(
          type.origin->at,
          "a union or packed struct is supported only with run-time fields, in at most 64 bits",
          CompileError::Blame::Use);
    }
  }
  type.kind = Kind::Packed;
  type.scalar.bits = static_cast<std::uint8_t>(bits);
  size_scalar(type);
}

}  // namespace

int Type::find_field(std::string_view field) const {
  const auto found = std::ranges::find(fields, field, &Field::name);
  return found == fields.end() ? -1 : static_cast<int>(found - fields.begin());
}

std::string name_of(const Type* type) {
  if (!type->name.empty()) return type->name;
  switch (type->kind) {
    case Kind::Pointer:
      return fmt::format("{}{}{}", type->has(Node::kMany) ? "[*]" : "*",
                         type->has(Node::kConst) ? "const " : "", name_of(type->element));
    case Kind::Array: {
      std::string sizes;
      for (const std::int64_t size : type->dimensions)
        sizes += fmt::format("{}{}", sizes.empty() ? "" : ", ", size);
      return fmt::format("[{}]{}", sizes, name_of(type->element));
    }
    case Kind::Function:
      return fmt::format("{}({}) {}", type->has(Node::kTask) ? "task" : "fn", fields_of(*type, false),
                         name_of(type->element));
    case Kind::Range: return fmt::format("range({})", name_of(type->element));
    case Kind::Enum: return fmt::format("enum {{{}}}", fields_of(*type, false));
    default:
      return fmt::format("{} {{{}}}", type->has(Node::kUnion) ? "union" : "struct", fields_of(*type, true));
  }
}

HostType host_type(const Type* type) {
  using Host = HostType::Kind;
  Host kind = Host::Other;
  switch (type->kind) {
    case Kind::Enum:
    case Kind::Handle:
    case Kind::Integer: kind = type->scalar.is_signed() ? Host::Signed : Host::Unsigned; break;
    case Kind::Float: kind = Host::Float; break;
    case Kind::Bool: kind = Host::Bool; break;
    case Kind::Pointer: kind = Host::Pointer; break;
    case Kind::Array: kind = Host::Array; break;
    case Kind::Function: kind = Host::Function; break;
    default: break;
  }
  const Type* element = type->kind == Kind::Pointer ? type->element : type;
  if (element->kind == Kind::Array) element = element->element;
  return {name_of(type), kind, static_cast<int>(type->bytes), static_cast<int>(element->bytes)};
}

Types::Types(int pointer_bits) : address{Scalar::Format::Address, static_cast<std::uint8_t>(pointer_bits)} {
  builtin(Kind::AnyStruct, "comptime_struct");
  builtin(Kind::Opaque, "anyopaque");
  builtin(Kind::Float, "f16", {Scalar::Format::F16, 16});
  builtin(Kind::Float, "bf16", {Scalar::Format::BF16, 16});
  builtin(Kind::Float, "cb16", {Scalar::Format::CB16, 16});
  for (const char* name :
       {"dsr_dest", "dsr_src0", "dsr_src1", "dsr_fifo_dest", "dsr_fifo_src1", "xdsr", "sr"})
    builtin(Kind::Handle, name, kU16);
  by_key_["dsr_fifo_src"] = named("dsr_fifo_src1");  // Its name in SDK 0.9.
}

const Type* Types::builtin(Kind kind, std::string name, Scalar scalar) {
  const Type*& known = by_key_[name];
  if (known != nullptr) return known;
  Type& made = all_.emplace_back(Type{.kind = kind, .name = std::move(name), .scalar = scalar});
  made.is_comptime_only = kind <= Kind::ComptimeFloat;
  size_scalar(made);
  return known = &made;
}

const Type* Types::integer(bool is_signed, int bits) {
  const auto format = is_signed ? Scalar::Format::Signed : Scalar::Format::Unsigned;
  return builtin(Kind::Integer, fmt::format("{}{}", is_signed ? 'i' : 'u', bits),
                 {format, static_cast<std::uint8_t>(bits)});
}

const Type* Types::named(std::string_view name) {
  if (const auto found = by_key_.find(std::string(name)); found != by_key_.end()) return found->second;
  int bits = 0;
  const auto [end, fault] = std::from_chars(name.data() + 1, name.data() + name.size(), bits);
  const bool is_integer = (name[0] == 'i' || name[0] == 'u') && fault == std::errc{} && end == name.end();
  return is_integer && bits <= 64 ? integer(name[0] == 'i', bits) : nullptr;
}

const Type* Types::intern(Type made) {
  std::string key(1, '\0');
  const auto add = [&](const auto& part) { key.append(reinterpret_cast<const char*>(&part), sizeof part); };
  add(made.kind);
  add(made.flags);
  add(made.element);
  add(made.origin);
  for (const std::int64_t size : made.dimensions) add(size);
  if (made.element != nullptr) made.nesting = made.element->nesting + 1;
  for (const Type::Field& field : made.fields) {
    add(field.name.size());
    key += field.name;
    add(field.type);
    add(field.offset);
    if (field.type != nullptr) made.nesting = std::max(made.nesting, field.type->nesting + 1);
  }
  const Type*& known = by_key_[key];
  if (known == nullptr) known = &all_.emplace_back(std::move(made));
  return known;
}

const Type* Types::pointer(const Type* pointee, std::uint16_t flags) {
  if (pointee->kind == Kind::Function) flags |= Node::kConst;
  Type made{.kind = Kind::Pointer, .scalar = address, .element = pointee, .flags = flags};
  size_scalar(made);
  return intern(std::move(made));
}

const Type* Types::array(const Type* element, std::vector<std::int64_t> dimensions) {
  Type made{.kind = Kind::Array, .element = element, .dimensions = std::move(dimensions), .count = 1};
  for (const std::int64_t size : made.dimensions) made.count *= size;
  made.bytes = made.count * element->bytes;
  made.alignment = std::max(2, element->alignment);
  made.is_comptime_only = element->is_comptime_only;
  made.has_array = true;
  return intern(std::move(made));
}

const Type* Types::function(const Type* result, std::vector<Type::Field> parameters, bool is_task) {
  return intern({.kind = Kind::Function,
                 .element = result,
                 .fields = std::move(parameters),
                 .flags = is_task ? Node::kTask : Node::Flag{},
                 .bytes = 2,
                 .is_comptime_only = true});
}

const Type* Types::structure(std::vector<Type::Field> fields, const Node* origin) {
  Type made{.kind = Kind::Struct, .fields = std::move(fields), .origin = origin};
  if (origin != nullptr) made.flags = origin->flags & (Node::kUnion | Node::kPacked);
  made.flags != 0 ? pack_fields(made) : lay_out_fields(made);
  return intern(std::move(made));
}

const Type* Types::enumeration(const Type* integer, std::vector<Type::Field> members, const Node* origin) {
  Type made{.kind = Kind::Enum,
            .scalar = integer->scalar,
            .element = integer,
            .fields = std::move(members),
            .origin = origin};
  size_scalar(made);
  return intern(std::move(made));
}

const Type* Types::range(const Type* element) {
  Type made{.kind = Kind::Range,
            .element = element,
            .fields = {{"start", element}, {"stop", element}, {"step", element}}};
  lay_out_fields(made);
  return intern(std::move(made));
}

}  // namespace wsesim::csl
