// Loads and stores, at compile time and at run time, and the symbols that hold a PE's data.
#include <algorithm>
#include <cstring>

#include "kernels/csl/comptime/evaluator.hpp"

namespace wsesim::csl {
namespace {

using Kind = Type::Kind;

bool is_zero(const Value& value) {
  if (value.parts) return std::ranges::all_of(value.parts.stored(), is_zero);
  return value.ir == 0 && value.bits == 0 && value.target == nullptr && value.formula == 0;
}

}  // namespace

Value Evaluator::offset_by(const Value& pointer, const Value& bytes, const Type* type) {
  if (bytes.is_known() && bytes.bits == 0 && bytes.formula == 0) return pointer.retyped(type);
  // A table at compile time may be larger than addresses reach.
  if (pointer.is_known() && bytes.is_known() && pointer.storage() != nullptr)
    return calculate(Arithmetic::Add, types.comptime_int, pointer.retyped(types.comptime_int), bytes)
        .retyped(type);
  return calculate(Arithmetic::Add, type, pointer, bytes);
}

Value& Evaluator::change_part(Value& whole, std::int64_t index) {
  const std::int64_t count =
      whole.type->kind == Kind::Array ? whole.type->count : std::ssize(whole.type->fields);
  if (whole.parts.must_copy(count)) {
    if (const std::int64_t most = workspace.options.limits.array_elements; count > most) {
      throw CompileError(
          here(),
          fmt::format("an array of {} elements does not fit: at most {} can be worked on at compile time",
                      count, most),
          CompileError::Blame::Program, ExitCode::DoesNotFit);
    }
    count_steps(count / 8);
  }
  return whole.parts.change(index, count);
}

// The part of a compile-time value that a known pointer leads to; null if no part of that type is there.
Value* Evaluator::cell_at(const Value& address, const Type* type, bool changes) {
  if (!address.storage()->is_const) note_effect();
  Value* cell = &address.storage()->value;
  Wide offset = pinned(address).bits;
  while (cell->type != type || offset != 0) {
    const Type& whole = *cell->type;
    if (!cell->parts || offset < 0 || offset >= whole.bytes) return nullptr;
    std::int64_t index = 0;
    if (whole.kind == Kind::Array) {
      index = static_cast<std::int64_t>(offset) / whole.element->bytes;
      offset -= index * whole.element->bytes;
    } else {
      while (index + 1 < std::ssize(whole.fields) && whole.fields[index + 1].offset <= offset) ++index;
      offset -= whole.fields[index].offset;
    }
    cell = changes ? &change_part(*cell, index) : const_cast<Value*>(&cell->parts[index]);
  }
  return cell;
}

Value Evaluator::load(const Value& address, const Type* type, Storage* within) {
  if (const Storage* storage = address.is_known() ? address.storage() : nullptr) {
    if (is_comptime() && storage->is_global && !storage->is_const && stage == Stage::Functions)
      fail("the variable '{}' has no value at compile time", storage->name);
    if (is_comptime() ||
        (!code.formulas.varies(address.formula) && (storage->is_const || storage->is_comptime))) {
      if (const Value* cell = cell_at(address, type, false)) return *cell;
      if (is_comptime()) fail("no '{}' lies at this address in '{}'", name_of(type), storage->name);
    }
  }
  if (type->is_comptime_only) fail("a value of type '{}' cannot be loaded at run time", name_of(type));
  if (type->kind == Kind::Array) return {.type = type, .target = within, .ir = reference_to(address)};
  if (type->is_scalar()) {
    const Value result = emit(ir::Op::Load, type, {address});
    if (within != nullptr) instruction(result).symbol = symbol_of(*within);
    return result;
  }
  std::vector<Value> parts;
  for (const Type::Field& field : type->fields)
    parts.push_back(load(offset_by(address, integer(field.offset), address.type), field.type, within));
  return {.type = type, .parts = Parts(std::move(parts))};
}

void Evaluator::store(const Value& address, const Value& value, Storage* within) {
  const Type& type = *value.type;
  if (const Storage* storage = address.is_known() ? address.storage() : nullptr;
      storage != nullptr && (is_comptime() || storage->is_comptime)) {
    if (storage->is_const || (storage->is_global && stage == Stage::Functions))
      fail("'{}' cannot be changed at compile time", storage->name);
    Value* cell = value.is_known() ? cell_at(address, &type, true) : nullptr;
    if (cell == nullptr) fail("this cannot be stored in '{}' at compile time", storage->name);
    *cell = value;
    return;
  }
  constexpr std::int64_t kMostStoredSingly = 4;
  Value made;
  if (type.is_scalar()) {
    made = emit(ir::Op::Store, &type, {address, value});
  } else if (type.has_fields()) {
    for (std::int64_t index = 0; const Type::Field& field : type.fields)
      store(offset_by(address, integer(field.offset), address.type), value.parts[index++], within);
  } else if (value.ir == 0 && (type.count <= kMostStoredSingly || !value.is_known())) {
    for (std::int64_t index = 0; index < type.count; ++index)
      store(offset_by(address, integer(index * type.element->bytes), address.type), value.parts[index],
            within);
  } else if (is_zero(value)) {
    made = emit(ir::Op::Clear, types.void_type, {address}, type.bytes);
  } else {
    made = emit(ir::Op::Copy, types.void_type, {address, array_address(value)}, type.bytes);
  }
  if (made.ir != 0 && within != nullptr) instruction(made).symbol = symbol_of(*within);
}

Value Evaluator::reserve_in_frame(const Type* type, int alignment) {
  const Value address = emit(ir::Op::FrameAddress, types.pointer(type));
  const std::int64_t unit = std::max(alignment, type->alignment);
  const std::int64_t offset = divide_up(function_->frame_bytes, unit) * unit;
  instruction(address).number = offset;
  function_->frame_bytes = offset + type->bytes;
  return address;
}

Value Evaluator::array_address(const Value& array) {
  const Type* pointer = types.pointer(array.type);
  if (array.ir != 0) {
    if (array.target != nullptr) const_cast<Storage&>(array.as<Storage>()).escapes = true;
    return {.type = pointer, .ir = array.ir};
  }
  if (!array.is_known()) {
    const Value address = reserve_in_frame(array.type);
    store(address, array, nullptr);
    return address;
  }
  auto& [parts, home] = homes_[&array.parts.stored()];
  if (home == nullptr) {
    parts = array.parts;
    home = &storages_.emplace_back(Storage{array, "a constant", here(), true});
  }
  return {.type = pointer, .target = home};
}

Value Evaluator::own(const Value& value) {
  if (!value.type->has_array || value.is_known()) return value;
  if (value.ir != 0) {
    const Value copy = reserve_in_frame(value.type);
    store(copy, value, nullptr);
    return {.type = value.type, .ir = copy.ir};
  }
  std::vector<Value> parts;
  for (const Value& part : value.parts.stored()) parts.push_back(own(part));
  return {.type = value.type, .parts = Parts(std::move(parts))};
}

int Evaluator::symbol_of(Storage& storage) {
  const auto [entry, is_new] = symbols_.try_emplace(&storage, symbol_storages_.size());
  if (!is_new) return entry->second;
  const Type* type = storage.value.type;
  if (type->is_comptime_only)
    fail("'{}' has the type '{}', which cannot be in memory", storage.name, name_of(type));
  symbol_storages_.push_back(&storage);
  code.module.symbols.push_back({storage.is_global ? storage.name : "", host_type(type), storage.at,
                                 type->bytes, std::max({2, storage.alignment, type->alignment}),
                                 storage.section});
  return entry->second;
}

ir::LateValue Evaluator::late_value(const Value& value) {
  ir::LateValue late{value.type->scalar == kComptimeInt ? kUntyped : value.type->scalar,
                     static_cast<std::uint64_t>(value.bits)};
  if (code.formulas.varies(value.formula)) late.formula = value.formula;
  if (Storage* storage = value.storage()) {
    late.symbol = symbol_of(*storage);
  } else if (value.target != nullptr) {
    late.bits = root_instance(value.as<Function>()) + 1;
    code.module.functions[late.bits - 1].is_pointed_to = true;
  }
  return late;
}

void Evaluator::write_initial(const Value& value, std::int64_t offset, int symbol) {
  const Type& type = *value.type;
  // What is larger than the SRAM is refused when it is placed.
  if (is_zero(value) || code.module.symbols[symbol].bytes > workspace.machine.pe.sram_bytes) return;
  if (type.kind == Kind::Array) {
    for (std::int64_t index = 0; index < type.count; ++index)
      write_initial(value.parts[index], offset + index * type.element->bytes, symbol);
  } else if (type.has_fields()) {
    for (std::int64_t index = 0; const Type::Field& field : type.fields)
      write_initial(value.parts[index++], offset + field.offset, symbol);
  } else {
    const ir::LateValue late = late_value(value);
    ir::Symbol& holder = code.module.symbols[symbol];
    holder.initial.resize(holder.bytes);
    std::memcpy(&holder.initial[offset], &late.bits, type.bytes);
    if (late.formula != 0 || late.symbol != ir::kNoSymbol)
      holder.patches.push_back({static_cast<int>(offset), static_cast<int>(type.bytes), late});
  }
}

}  // namespace wsesim::csl
