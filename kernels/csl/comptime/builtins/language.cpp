// Builtins on types, numbers, structs and strings.
#include "kernels/csl/comptime/builtins/builtin.hpp"
#include "kernels/csl/ir/descriptor.hpp"

namespace wsesim::csl {
namespace {

using Kind = Type::Kind;

const Type* array_argument(BuiltinCall call) {
  const Type* type = call.type(0);
  if (type->kind != Kind::Array)
    call.e.fail("{} needs an array type, not '{}'", call.node.text, name_of(type));
  return type;
}

Value array_of(Evaluator& e, const Type* element, const auto& numbers) {
  const Type* type = e.types.array(element, {std::ssize(numbers)});
  std::vector<Value> parts;
  for (const auto number : numbers) parts.push_back({element, Wide{element->scalar.wrap(number)}});
  e.count_steps(type->count / 8);
  return parts.empty() ? zero_of(type) : Value{.type = type, .parts = Parts(std::move(parts))};
}

Value assert_early(BuiltinCall call) {
  if (call.e.truth_of(call.known(0))) return call.e.nothing();
  if (call.size() == 1) call.e.fail("comptime_assert failed");
  call.e.fail("comptime_assert failed: {}", call.string(1));
}

Value assert_late(BuiltinCall call) {
  Evaluator& e = call.e;
  if (e.is_comptime()) return assert_early(call);
  const Value condition = e.evaluate_as(call.node[0], e.types.boolean);
  if (!condition.is_known() || !e.truth_of(condition)) e.emit(ir::Op::Assert, e.types.void_type, {condition});
  return e.nothing();
}

Value bit_cast(BuiltinCall call) {
  const Type* type = call.type(0);
  const Value value = call[1];
  const Type& from = *value.type;
  const bool has_any_width =
      from.kind == Kind::ComptimeInt || from.kind == Kind::Pointer || type->kind == Kind::Pointer;
  if (type->is_comptime_only || from.kind == Kind::ComptimeFloat || !type->is_scalar() || !from.is_scalar() ||
      (!has_any_width && type->scalar.bits != from.scalar.bits))
    call.e.fail("@bitcast needs two numbers or pointers of one width, not '{}' and '{}'", name_of(type),
                name_of(&from));
  return call.e.calculate(Arithmetic::Reinterpret, type, value);
}

Value pointer_cast(BuiltinCall call) {
  const Type* type = call.type(0);
  const Value value = call[1];
  call.e.expect(value, value.type->kind == Kind::Pointer, "a pointer");
  if (type->kind != Kind::Pointer) call.e.fail("@ptrcast needs a pointer type, not '{}'", name_of(type));
  const bool changes_space = type->points_to(Kind::Function) != value.type->points_to(Kind::Function);
  return changes_space ? call.e.calculate(Arithmetic::Reinterpret, type, value) : value.retyped(type);
}

Value print_early(BuiltinCall call) {
  constexpr std::size_t kMostBytes = 1 << 24;
  std::string line;
  for (std::size_t index = 0; index < call.size(); ++index)
    line += (index > 0 ? ", " : "") + to_text(call.known(index));
  call.e.note_effect();
  call.e.count_steps(10 + std::ssize(line) / 8);
  if (call.e.workspace.printed.size() < kMostBytes) call.e.workspace.printed += line + "\n";
  return call.e.nothing();
}

Value constants(BuiltinCall call) {
  const Type* type = array_argument(call);
  return {.type = type, .parts = Parts({call.e.evaluate_as(call.node[1], type->element)})};
}

Value zeros(BuiltinCall call) {
  const Type* type = array_argument(call);
  if (type->is_comptime_only && !type->element->is_number())
    call.e.fail("the type '{}' has no zero", name_of(type->element));
  return zero_of(type);
}

Value concatenate_structs(BuiltinCall call) {
  std::vector<std::string_view> names;
  std::vector<Value> values;
  for (std::size_t argument = 0; argument < call.size(); ++argument) {
    const Value value = call[argument];
    call.e.expect(value, value.type->kind == Kind::Struct, "a struct");
    for (std::int64_t index = 0; const Type::Field& field : value.type->fields) {
      if (!names.empty() && names[0].empty() != field.name.empty())
        call.e.fail("a tuple cannot be joined to a struct with names");
      if (!field.name.empty() && std::find(names.begin(), names.end(), field.name) != names.end())
        call.e.fail("both structs have the field '{}'", field.name);
      names.push_back(field.name);
      values.push_back(value.parts[index++]);
    }
  }
  return call.e.struct_value(names, std::move(values));
}

Value has_field(BuiltinCall call) {
  const Value value = call.e.evaluate_aside(call.node[0]);
  const Type* type = value.type == call.e.types.type ? call.e.type_of(value) : value.type;
  call.e.expect(value, type->kind == Kind::Struct || type->kind == Kind::Packed, "a struct");
  return call.e.truth(type->find_field(call.string(1)) >= 0);
}

Value underlying_integer(BuiltinCall call) {
  Evaluator& e = call.e;
  const Value value = call[0];
  if (value.type->is_integer()) return value;
  if (value.type->kind == Kind::Enum) return value.retyped(value.type->element);
  e.expect(value, value.type->kind == Kind::Handle, "a colour, a queue, an id or an enum");
  const Value number = value.retyped(e.types.u16);
  return is_dsr(value.type) ? e.binary(Operator::BitAnd, number, e.integer(kDsrsInAFile - 1)) : number;
}

Value is_arch(BuiltinCall call) {
  const std::string& name = call.string(0);
  if (name != "wse1" && name != "wse2" && name != "wse3") call.e.fail("'{}' is not an architecture", name);
  return call.e.truth(name == (call.is_wse3() ? "wse3" : "wse2"));
}

Value range(BuiltinCall call) {
  Evaluator& e = call.e;
  const Type* type = call.type(0);
  if (!type->is_integer()) e.fail("a range needs an integer type, not '{}'", name_of(type));
  if (call.size() == 3) e.fail("@range takes (type, stop) or (type, start, stop, step)");
  std::vector<Value> parts{{type, 0}, {type, 0}, {type, 1}};
  for (std::size_t index = 1; index < call.size(); ++index)
    parts[call.size() == 2 ? 1 : index - 1] = e.evaluate_as(call.node[index], type);
  if (parts[2].is_known() && e.pinned(parts[2]).bits == 0) e.fail("a range's step cannot be 0");
  return {.type = e.types.range(type), .parts = Parts(std::move(parts))};
}

template <int Part>
Value range_part(BuiltinCall call) {
  const Value value = call[0];
  call.e.expect(value, value.type->kind == Kind::Range, "a range");
  return value.parts[Part];
}

Value concatenate_strings(BuiltinCall call) {
  std::string text;
  for (std::size_t index = 0; index < call.size(); ++index) text += call.string(index);
  return call.e.string_value(text);
}

}  // namespace

std::vector<Builtin> language_builtins() {
  using C = BuiltinCall;
  return {
      {"@as", 2, 2,
       [](C c) {
         const Type* type = c.type(0);
         return c.e.cast(c[1], type);
       }},
      {"@assert", 1, 1, assert_late},
      {"@bitcast", 2, 2, bit_cast},
      {"@comptime_assert", 1, 2, assert_early},
      {"@comptime_print", 0, Builtin::kAny, print_early},
      {"@concat_structs", 2, Builtin::kAny, concatenate_structs},
      {"@constants", 2, 2, constants},
      {"@dimensions", 1, 1, [](C c) { return array_of(c.e, c.e.types.u32, array_argument(c)->dimensions); }},
      {"@element_count", 1, 1, [](C c) { return Value{c.e.types.u32, array_argument(c)->count}; }},
      {"@element_type", 1, 1, [](C c) { return c.e.type_value(array_argument(c)->element); }},
      {"@field", 2, 2, [](C c) { return c.e.read(c.e.place(c.node, Evaluator::Access::Read)); }},
      {"@fp16", 0, 0, [](C c) { return c.e.type_value(c.e.workspace.half); }},
      {"@get_array", 1, 1, [](C c) { return array_of(c.e, c.e.types.integer(false, 8), c.string(0)); }},
      {"@get_color_id", 1, 1, underlying_integer},
      {"@get_int", 1, 1, underlying_integer},
      {"@get_string_from_byte", 1, 1,
       [](C c) {
         return c.e.string_value(std::string(1, static_cast<char>(c.integer(0, 0, 255, "a byte"))));
       }},
      {"@has_field", 2, 2, has_field},
      {"@import_module", 1, 2,
       [](C c) {
         const SyntaxTree& tree = c.e.workspace.load(c.string(0), c.node.at);
         const Value parameters = c.size() == 2 ? c.known(1) : c.e.struct_value({}, {});
         return Value{.type = c.e.types.module, .target = &c.e.import(tree, parameters, c.node.at)};
       }},
      {"@is_arch", 1, 1, is_arch},
      {"@is_comptime", 0, 0, [](C c) { return c.e.truth(c.e.is_comptime()); }},
      {"@is_same_type", 2, 2, [](C c) { return c.e.truth(c.type(0) == c.type(1)); }},
      {"@ptrcast", 2, 2, pointer_cast},
      {"@range", 2, 4, range},
      {"@range_start", 1, 1, range_part<0>},
      {"@range_stop", 1, 1, range_part<1>},
      {"@range_step", 1, 1, range_part<2>},
      {"@rank", 1, 1, [](C c) { return Value{c.e.types.u16, std::ssize(array_argument(c)->dimensions)}; }},
      {"@strcat", 0, Builtin::kAny, concatenate_strings},
      {"@strlen", 1, 1, [](C c) { return c.e.integer(c.string(0).size()); }},
      {"@type_of", 1, 1, [](C c) { return c.e.type_value(c.e.evaluate_aside(c.node[0]).type); }},
      {"@zeros", 1, 1, zeros},
  };
}

}  // namespace wsesim::csl
