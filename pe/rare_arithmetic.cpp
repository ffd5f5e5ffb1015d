// The values of operations on signs, exponents and bits, and of conversions. They are rare, and go element by
// element.
#include <algorithm>
#include <cmath>

#include "pe/cursor.hpp"

namespace wsesim {
namespace {

using enum Opcode;

// Of two values that are masked to `bits`.
std::uint32_t on_bits(const Operation& op, std::uint32_t a, std::uint32_t b, int bits) {
  const std::uint32_t sign = 1U << (bits - 1);
  const std::uint32_t shift = std::min<std::uint32_t>(b, bits);
  const bool is_negative = is_signed(op.type()) && (a & sign) != 0;
  const std::int64_t value = is_negative ? std::int64_t{a} - 2 * std::int64_t{sign} : a;
  switch (op.opcode) {
    case Negate: return -a;
    case Absolute: return is_negative ? -a : a;
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case ShiftLeft: return static_cast<std::uint32_t>(std::uint64_t{a} << shift);
    case ShiftRight: return static_cast<std::uint32_t>(value >> shift);
    case LeadingZeros: return std::countl_zero(a) - (32 - bits);
    case TrailingZeros: return std::min(std::countr_zero(a), bits);
    case CountOnes: return std::popcount(a);
    default: {
      const std::uint64_t sum = std::uint64_t{a} + b + (op.carry ? 1 : 0);
      op.carry = sum >> bits != 0;
      return static_cast<std::uint32_t>(sum);
    }
  }
}

// A constant counts as signed.
std::int64_t whole_number(const Place& place, Cursor from, int i) {
  const std::uint32_t bits = from.integer(i);
  const bool has_sign = is_signed(from.type) || place.kind == Operand::Kind::Constant;
  return has_sign ? std::int64_t{static_cast<std::int32_t>(bits)} : bits;
}

std::uint32_t truncated(float value, Type type) {
  const double span = std::ldexp(1.0, 8 * bytes_of(type));
  const double least = is_signed(type) ? -span / 2 : 0;
  if (std::isnan(value)) return 0;
  return static_cast<std::uint32_t>(
      static_cast<std::int64_t>(std::clamp<double>(value, least, least + span - 1)));
}

double on_floats(const Operation& op, Cursor a, Cursor b, int i) {
  if (op.opcode == Convert) return static_cast<double>(whole_number(op.places[Operation::A], a, i));
  const double value = a.real(i);
  if (op.opcode == Negate) return -value;
  if (op.opcode == Absolute) return std::abs(value);
  int exponent = 0;
  if (op.opcode == Normalize) return 2 * std::frexp(value, &exponent);
  constexpr std::int64_t kBeyondAnyFloat = 500;
  const std::int64_t power = whole_number(op.places[Operation::B], b, i);
  return std::ldexp(value, static_cast<int>(std::clamp(power, -kBeyondAnyFloat, kBeyondAnyFloat)));
}

}  // namespace

float rounded_to(Type type, double value) {
  if (type == Type::F16) return static_cast<float>(Half(value));
  if (!std::isfinite(value)) return static_cast<float>(value);
  // A bfloat16 has 8 significant bits, and none below 2^-133.
  const int last_place = std::max(value == 0 ? 0 : std::ilogb(value) - 7, -133);
  return static_cast<float>(std::ldexp(std::nearbyint(std::ldexp(value, -last_place)), last_place));
}

void compute_rare(const Operation& op, Cursor to, Cursor a, Cursor b, int count) {
  const int bits = 8 * bytes_of(to.type);
  const std::uint32_t mask = ~0U >> (32 - bits);
  for (int i = 0; i < count; ++i) {
    if (is_float(to.type)) {
      to.put_real(i, on_floats(op, a, b, i));
    } else if (op.opcode == Convert) {
      to.put_integer(i, truncated(a.real(i), to.type));
    } else {
      to.put_integer(i, on_bits(op, a.integer(i) & mask, b.integer(i) & mask, bits));
    }
  }
}

}  // namespace wsesim
