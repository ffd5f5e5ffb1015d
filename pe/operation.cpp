#include "pe/operation.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "sim/core/error.hpp"

namespace wsesim {
namespace {

using Kind = Operand::Kind;

bool is_vector(const Operand& operand) { return operand.in_memory() || operand.on_fabric(); }

float rounded_to(Type type, float value) {
  return type == Type::F16 ? static_cast<float>(Half(value)) : value;
}

void check_fabric_operands(const Operation& op) {
  if (op.destination.kind == Kind::Receive || op.a.kind == Kind::Send || op.b.kind == Kind::Send) {
    throw ProgramError("send() is a destination and receive() is a source");
  }
  if (op.a.kind == Kind::Receive && op.b.kind == Kind::Receive) {
    throw ProgramError("an operation has at most one fabric input");
  }
  const Place& input = op.a.on_fabric() ? op.a : op.b;
  if (input.on_fabric() && op.destination.on_fabric() && input.is_packed != op.destination.is_packed) {
    throw ProgramError("an operation's fabric input and output must both be packed, or neither");
  }
  for (const Place* place : {&op.destination, &input}) {
    if (place->is_packed && bytes_of(place->type) != 2)
      throw ProgramError("only 16-bit values can be packed");
  }
}

int simd_width(const Operation& op, const SimdWidths& simd) {
  const bool narrow = bytes_of(op.destination.type) == 2;
  const bool mixed = (is_vector(op.a) && op.a.type != op.destination.type) ||
                     (is_vector(op.b) && op.b.type != op.destination.type);
  if (op.opcode == Opcode::Max) return narrow ? simd.f16_max : simd.f32_max;
  if (mixed && (narrow || op.opcode == Opcode::Move)) return simd.convert;
  if (narrow) return simd.f16;
  const bool multiplies = op.opcode == Opcode::Multiply || op.opcode == Opcode::MultiplyAdd;
  return multiplies && !mixed ? simd.f32_multiply : simd.f32;
}

bool sources_share_a_bank(const Operation& op, int bank_span) {
  return op.opcode == Opcode::MultiplyAdd && op.a.in_memory() && op.b.in_memory() && op.a.type == op.b.type &&
         op.a.loops[0].stride == op.b.loops[0].stride && (op.a.address - op.b.address) % bank_span == 0;
}

}  // namespace

std::string_view name_of(Opcode opcode) {
  constexpr std::array<std::string_view, 7> kNames{"move",   "add", "subtract", "multiply",
                                                   "divide", "max", "fma"};
  return kNames[static_cast<int>(opcode)];
}

void Operation::settle() {
  if (!is_vector(destination)) throw ProgramError("the destination must be memory or a send");
  std::int64_t length = kLikeOtherOperands;
  for (const Place* place : {&destination, &a, &b}) {
    if (place->kind == Kind::None) continue;
    if (is_float(place->type) != is_float(destination.type)) {
      throw ProgramError("{} mixes integers with floating-point values", name_of(opcode));
    }
    if (!is_vector(*place) || (place->on_fabric() && place->size() == kLikeOtherOperands)) continue;
    if (length != kLikeOtherOperands && length != place->size()) {
      throw ProgramError("{} has operands of {} and {} elements", name_of(opcode), length, place->size());
    }
    length = place->size();
  }
  if (length < 0 || length > std::numeric_limits<int>::max()) {
    throw ProgramError("{} needs a length from 0 to 2^31 - 1", name_of(opcode));
  }
  elements = static_cast<int>(length);
  if (destination.on_fabric() || a.on_fabric() || b.on_fabric()) check_fabric_operands(*this);

  if (!is_float(destination.type)) {
    if (opcode == Opcode::Divide || opcode == Opcode::MultiplyAdd) {
      throw ProgramError("{} needs floating-point operands", name_of(opcode));
    }
    return;
  }
  const Type met = is_vector(b) ? b.type : is_vector(a) ? a.type : destination.type;
  if (met == Type::F32) return;
  factor = rounded_to(met, factor);
  for (Place* source : {&a, &b}) {
    if (source->kind != Kind::Constant) continue;
    source->offset = std::bit_cast<std::int32_t>(rounded_to(met, std::bit_cast<float>(source->offset)));
  }
}

std::int64_t element_cycles(const Operation& op, const Machine& machine) {
  const PeDescription& pe = machine.pe;
  const int bank_span = 2 * pe.banks;
  const double elements = op.elements;
  const int bytes_read =
      (op.a.in_memory() ? bytes_of(op.a.type) : 0) + (op.b.in_memory() ? bytes_of(op.b.type) : 0);

  double cycles =
      std::max(elements / simd_width(op, pe.simd), elements * bytes_read / pe.read_bytes_per_cycle);
  for (const Place* place : {&op.destination, &op.a, &op.b}) {
    const int stride = std::abs(place->loops[0].stride);
    if (!place->in_memory() || stride <= 1) continue;
    cycles = std::max(cycles, elements * std::gcd(stride * bytes_of(place->type), bank_span) / bank_span);
  }
  if (sources_share_a_bank(op, bank_span)) cycles *= pe.bank_conflict_factor;

  const Place& to = op.destination;
  const bool accumulates = to.in_memory() && to.loops[0].stride == 0 && op.opcode != Opcode::Move;
  if (accumulates && is_float(to.type)) cycles = std::max(cycles, elements * machine.costs.float_cycles);
  if (op.opcode == Opcode::Divide) cycles = std::max(cycles, elements * machine.costs.divide_cycles);
  return static_cast<std::int64_t>(std::ceil(cycles - 1e-9));  // 10 * 1.1 is 11, not a little more.
}

}  // namespace wsesim
