#include "kernels/csl/ir/scalar.hpp"

#include <algorithm>
#include <bit>
#include <cmath>

#include "kernels/csl/ir/descriptor.hpp"
#include "sim/core/half.hpp"

namespace wsesim::csl {
namespace {

using Format = Scalar::Format;

// The 16-bit formats other than IEEE's.
struct SmallFloat {
  int fraction_bits;
  int bias;

  static SmallFloat of(Format format) {
    return format == Format::BF16 ? SmallFloat{7, 127} : SmallFloat{9, 42};
  }
  std::uint64_t infinity() const { return 0x7fff >> fraction_bits << fraction_bits; }

  double value(std::uint64_t bits) const {
    const std::uint64_t size = bits & 0x7fff;
    const int exponent = std::max(1, static_cast<int>(size >> fraction_bits));
    const auto digits =
        static_cast<double>(size - (static_cast<std::uint64_t>(exponent - 1) << fraction_bits));
    double result = std::ldexp(digits, exponent - bias - fraction_bits);
    if (size >= infinity()) result = size == infinity() ? HUGE_VAL : std::nan("");
    return size == bits ? result : -result;
  }
  std::uint64_t bits(double value) const {
    if (std::isnan(value)) return infinity() | 1U << (fraction_bits - 1);
    const std::uint64_t sign = std::signbit(value) ? 0x8000 : 0;
    if (std::isinf(value) || value == 0) return sign | (value == 0 ? 0 : infinity());
    const int exponent = std::max(1, std::ilogb(value) + bias);
    const double digits = std::nearbyint(std::ldexp(std::abs(value), fraction_bits + bias - exponent));
    const std::uint64_t size =
        (static_cast<std::uint64_t>(exponent - 1) << fraction_bits) + static_cast<std::uint64_t>(digits);
    return sign | std::min(size, infinity());
  }
};

// Truncates, and saturates at the type's range.
std::uint64_t integer_from(double value, Scalar type) {
  if (std::isnan(value) || type.bits == 0) return 0;
  const int digits = type.is_signed() ? type.bits - 1 : type.bits;
  const std::uint64_t most = digits == 0 ? 0 : ~std::uint64_t{0} >> (64 - digits);
  if (value >= std::ldexp(1.0, digits)) return most;
  if (value >= 0) return static_cast<std::uint64_t>(value);
  if (!type.is_signed()) return type.wrap(static_cast<std::int64_t>(std::max(value, -0x1p62)));
  return value <= -std::ldexp(1.0, digits) ? ~most : static_cast<std::int64_t>(value);
}

std::uint64_t convert(Scalar to, Scalar from, std::uint64_t a) {
  if (from.is_float()) {
    const double value = float_value(from, a);
    return to.is_float() ? float_bits(to, value) : integer_from(value, to);
  }
  if (!to.is_float()) return to.wrap(a);
  return float_bits(
      to, from.is_signed() ? static_cast<double>(static_cast<std::int64_t>(a)) : static_cast<double>(a));
}

template <class T>
bool compare(Arithmetic kind, T a, T b) {
  if (kind == Arithmetic::Equal) return a == b;
  if (kind == Arithmetic::NotEqual) return a != b;
  return kind == Arithmetic::Less ? a < b : a <= b;
}

// A double has more than twice the digits of the other formats, so rounding twice is as good as once.
double real_result(Arithmetic kind, double a, double b) {
  using enum Arithmetic;
  switch (kind) {
    case Add: return a + b;
    case Subtract: return a - b;
    case Multiply: return a * b;
    case Divide: return a / b;
    case Power: return std::pow(a, b);
    case Floor: return std::floor(a);
    case Ceiling: return std::ceil(a);
    case SquareRoot: return std::sqrt(a);
    case InverseSquareRoot: return 1 / std::sqrt(a);
    case Inverse: return 1 / a;
    case Exponential: return std::exp(a);
    case Logarithm: return std::log(a);
    case Sine: return std::sin(a);
    case Cosine: return std::cos(a);
    case Tanh: return std::tanh(a);
    default: return 1 / (1 + std::exp(-a));
  }
}

std::uint64_t integer_result(Arithmetic kind, Scalar type, std::uint64_t a, std::uint64_t b) {
  using enum Arithmetic;
  const auto signed_a = static_cast<std::int64_t>(a);
  const auto signed_b = static_cast<std::int64_t>(b);
  switch (kind) {
    case Add: return a + b;
    case Subtract: return a - b;
    case Multiply: return a * b;
    case Divide: return !type.is_signed() ? a / b : signed_b == -1 ? -a : signed_a / signed_b;
    case Remainder: return !type.is_signed() ? a % b : signed_b == -1 ? 0 : signed_a % signed_b;
    case ShiftLeft: return b < 64 ? a << b : 0;
    case ShiftRight:
      if (type.is_signed()) return signed_a >> std::min<std::uint64_t>(b, 63);
      return b < 64 ? a >> b : 0;
    case And: return a & b;
    case Or: return a | b;
    case Xor: return a ^ b;
    case Least: return std::min(a, b);
    case WithAddress: return dsd::Address::with(b, a);
    case Moved: return dsd::Address::with(a + b, a);
    case WithExtent: return dsd::Extent::with(b, a);
    case WithStride: return dsd::Stride::with(b, a);
    default: return -a;
  }
}

}  // namespace

double float_value(Scalar type, std::uint64_t bits) {
  switch (type.format) {
    case Format::F64: return std::bit_cast<double>(bits);
    case Format::F32: return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
    case Format::F16: return static_cast<float>(std::bit_cast<Half>(static_cast<std::uint16_t>(bits)));
    default: return SmallFloat::of(type.format).value(bits);
  }
}

std::uint64_t float_bits(Scalar type, double value) {
  switch (type.format) {
    case Format::F64: return std::bit_cast<std::uint64_t>(value);
    case Format::F32: return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    case Format::F16: return Half(value).bits();
    default: return SmallFloat::of(type.format).bits(value);
  }
}

std::uint64_t calculate(const Calculation& calculation, std::uint64_t a, std::uint64_t b) {
  const auto [kind, type, source] = calculation;
  if (kind == Arithmetic::Convert) return convert(type, source, a);
  if (kind == Arithmetic::Reinterpret) return type.wrap(a);
  if (calculation.is_comparison()) {
    if (source.is_float()) return compare(kind, float_value(source, a), float_value(source, b));
    return source.is_signed() ? compare<std::int64_t>(kind, a, b) : compare(kind, a, b);
  }
  if (!type.is_float()) return type.wrap(integer_result(kind, type, a, b));
  const std::uint64_t sign = std::uint64_t{1} << (type.bits - 1);
  if (kind == Arithmetic::Negate) return a ^ sign;
  if (kind == Arithmetic::Absolute) return a & ~sign;
  return float_bits(type, real_result(kind, float_value(type, a), float_value(type, b)));
}

}  // namespace wsesim::csl
