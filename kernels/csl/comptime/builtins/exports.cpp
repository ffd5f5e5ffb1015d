// Builtins that show symbols to the host.
#include <algorithm>

#include "kernels/csl/comptime/builtins/builtin.hpp"

namespace wsesim::csl {
namespace {

Value export_name(BuiltinCall call) {
  Evaluator& e = call.e;
  const Type* type = call.type(1);
  ExportedName name{call.string(0), host_type(type), call.size() == 3 && e.truth_of(call.known(2))};
  if (e.layout.find_export(name.name) >= 0) e.fail("the name '{}' is already exported", name.name);
  if (type->kind == Type::Kind::Function) {
    for (const Type::Field& parameter : type->fields) name.parameters.push_back(host_type(parameter.type));
  } else if (type->is_comptime_only) {
    e.fail("a value of type '{}' cannot be exported", name_of(type));
  }
  e.layout.exports.push_back({std::move(name), type});
  return e.nothing();
}

// The symbol of a global variable that the node names.
int named_symbol(Evaluator& e, const Place& place) {
  const Value address = e.address_of(place);
  if (!address.is_known() || address.storage() == nullptr || !address.storage()->is_global ||
      address.bits != 0)
    e.fail("this must name a global");
  return e.symbol_of(*address.storage());
}

Value export_symbol(BuiltinCall call) {
  Evaluator& e = call.e;
  const Place place = e.place(call.node[0], Evaluator::Access::Address);
  const std::string name = call.size() == 2 ? call.string(1) : std::string(call.node[0].text);
  const int id = e.layout.find_export(name);
  if (id < 0) e.fail("the layout has no @export_name for '{}'", name);
  const Type* declared = e.layout.exports[id].type;
  const bool is_array = place.type->kind == Type::Kind::Array && declared->kind == Type::Kind::Pointer;
  const auto innermost = [](const Type* type) {
    while (type->kind == Type::Kind::Pointer || type->kind == Type::Kind::Array) type = type->element;
    return type;
  };
  if ((!is_array && place.type->kind != declared->kind) || innermost(place.type) != innermost(declared))
    e.fail("'{}' has the type '{}', but the layout exports it as '{}'", name, name_of(place.type),
           name_of(declared));
  if (call.setup().exported_functions.contains(name) || call.setup().exported_variables.contains(name))
    e.fail("this PE already exports '{}'", name);

  if (place.type->kind != Type::Kind::Function) {
    const int symbol = call.setup().exported_variables[name] = named_symbol(e, place);
    e.code.module.symbols[symbol].is_kept = true;
    return e.nothing();
  }
  const Value function = e.read(place);
  call.setup().exported_functions[name] = e.entry_of(function);
  std::vector<std::string>& parameters = e.code.interface.exported_functions[name];
  for (const Node* parameter : function.as<Function>().node->from(3))
    parameters.emplace_back(parameter->text);
  return e.nothing();
}

Value export_to_linker(BuiltinCall call) {
  Evaluator& e = call.e;
  const Value pointer = call.known(0);
  e.expect(pointer, pointer.type->kind == Type::Kind::Pointer && pointer.target != nullptr,
           "the address of a global");
  Settings settings(e, call.known(1), call.node.text);
  const Value* name = settings.take("name");
  if (name == nullptr) e.fail("@export needs a .name");
  settings.finish();
  if (Storage* storage = pointer.storage()) {
    ir::Symbol& symbol = e.code.module.symbols[e.symbol_of(*storage)];
    symbol.name = e.string_of(*name);
    symbol.is_kept = true;
  } else {
    e.entry_of(pointer);
  }
  return e.nothing();
}

Value symbol_id(BuiltinCall call) {
  Evaluator& e = call.e;
  const Place place = e.place(call.node[0], Evaluator::Access::Address);
  const auto id_among = [&](const auto& exported, const auto& matches) {
    const auto found = std::ranges::find_if(exported, [&](const auto& each) { return matches(each.second); });
    if (found == exported.end()) e.fail("this symbol has not been exported");
    return Value{e.types.u16, e.layout.find_export(found->first)};
  };
  if (place.type->kind == Type::Kind::Function) {
    const int function = e.entry_of(e.read(place)).function;
    return id_among(call.setup().exported_functions,
                    [&](const Entry& entry) { return entry.function == function; });
  }
  const int symbol = named_symbol(e, place);
  return id_among(call.setup().exported_variables, [&](int other) { return other == symbol; });
}

// The value of the exported variable with that id, among those whose type matches.
Value exported_value(BuiltinCall call, const Value& id, const Type* type, bool takes_any_pointer) {
  Evaluator& e = call.e;
  Value result{type};
  for (const auto& [name, symbol] : call.setup().exported_variables) {
    const int own_id = e.layout.find_export(name);
    const Type* own_type = e.layout.exports[own_id].type;
    if (takes_any_pointer ? own_type->kind != Type::Kind::Pointer : own_type != type) continue;
    Storage& storage = e.storage_of(symbol);
    const Value value = e.load({.type = e.types.pointer(type), .target = &storage}, type, &storage);
    const Value matches = e.cast(e.binary(Operator::Equal, id, e.integer(own_id)), e.types.u64);
    const Value chosen = e.calculate(Arithmetic::Multiply, e.types.u64, e.pack(value), matches);
    result = e.unpack(e.calculate(Arithmetic::Or, e.types.u64, e.pack(result), chosen), type);
  }
  return result;
}

Value has_exported_tensors(BuiltinCall call) {
  const Layout& layout = call.e.layout;
  return call.e.truth(std::ranges::any_of(call.setup().exported_variables, [&](const auto& each) {
    return layout.exports[layout.find_export(each.first)].type->kind == Type::Kind::Pointer;
  }));
}

}  // namespace

std::vector<Builtin> export_builtins() {
  using enum Builtin::Where;
  using C = BuiltinCall;
  return {
      {"@export_name", 2, 3, export_name, Layout},
      {"@export_symbol", 1, 2, export_symbol, ComptimeBlock},
      {"@export", 2, 2, export_to_linker, ComptimeBlock},
      {"@get_symbol_id", 1, 1, symbol_id},
      {"@get_symbol_value", 2, 2, [](C c) { return exported_value(c, c[1], c.type(0), false); }, RunTime},
      {"@get_tensor_ptr", 1, 1,
       [](C c) { return exported_value(c, c[0], c.e.types.pointer(c.e.types.u16, Node::kMany), true); },
       RunTime},
      {"@has_exported_tensors", 0, 0, has_exported_tensors},
      // The host starts exported functions by itself.
      {"@rpc", 1, 1, [](C c) { return c.e.nothing(); }, ComptimeBlock},
  };
}

}  // namespace wsesim::csl
