#include "kernels/csl/comptime/value.hpp"

#include <algorithm>

namespace wsesim::csl {

Parts::Parts(std::vector<Value> items)
    : shared_(new Shared{1, std::ranges::all_of(items, &Value::is_known), std::move(items)}) {}

void Parts::destroy() { delete shared_; }

bool Parts::must_copy(std::int64_t count) const {
  return shared_->users > 1 || std::ssize(shared_->items) != count;
}

Value& Parts::change(std::int64_t index, std::int64_t count) {
  if (must_copy(count))
    *this = Parts(std::ssize(stored()) == count ? stored() : std::vector(count, stored()[0]));
  return shared_->items[index];
}

Value zero_of(const Type* type) {
  std::vector<Value> parts;
  if (type->kind == Type::Kind::Array) {
    parts.push_back(zero_of(type->element));
  } else if (type->has_fields()) {
    for (const Type::Field& field : type->fields) parts.push_back(zero_of(field.type));
  } else {
    return {type};
  }
  return {.type = type, .parts = Parts(std::move(parts))};
}

bool are_equal(const Value& a, const Value& b) {
  if (a.type != b.type || a.bits != b.bits || a.target != b.target) return false;
  if (!a.parts || &a.parts.stored() == &b.parts.stored()) return true;
  const auto count = std::max(std::ssize(a.parts.stored()), std::ssize(b.parts.stored()));
  for (std::int64_t index = 0; index < count; ++index) {
    if (!are_equal(a.parts[index], b.parts[index])) return false;
  }
  return true;
}

std::string to_text(const Value& value) {
  using enum Type::Kind;
  const csl::Type& type = *value.type;
  switch (type.kind) {
    case Type: return name_of(&value.as<csl::Type>());
    case String: return value.as<std::string>();
    case Function: return std::string(value.as<csl::Function>().node->text);
    case Module: return value.as<csl::Module>().tree->file->path;
    case Bool: return value.bits != 0 ? "true" : "false";
    case ComptimeInt:
    case Packed:
    case Integer: return decimal(value.bits);
    case ComptimeFloat:
    case Float: return fmt::format("{:g}", float_value(type.scalar, static_cast<std::uint64_t>(value.bits)));
    case Enum: {
      const auto member = std::ranges::find(type.fields, value.bits, &Type::Field::offset);
      return member == type.fields.end() ? decimal(value.bits) : std::string(member->name);
    }
    case Handle:
      if (type.name == "direction")
        return std::string(kDirectionNames.at(static_cast<std::size_t>(value.bits)));
      return fmt::format("{}({})", type.name, decimal(value.bits));
    default: break;
  }
  if (!value.parts) return name_of(&type);
  constexpr std::size_t kLongest = 1 << 16;
  const std::int64_t count = type.kind == Array ? type.count : std::ssize(type.fields);
  std::string text = "{";
  for (std::int64_t index = 0; index < count; ++index) {
    if (index > 0) text += ", ";
    if (text.size() > kLongest) return text + "...}";
    if (type.kind != Array && !type.is_tuple()) text += fmt::format("{} = ", type.fields[index].name);
    text += to_text(value.parts[index]);
  }
  return text + "}";
}

}  // namespace wsesim::csl
