// Scalar types and their arithmetic. The evaluator, the optimiser and the virtual machine all calculate here,
// so a result never depends on when it is worked out.
#pragma once

#include <cstdint>

namespace wsesim::csl {

struct Scalar {
  enum class Format : std::uint8_t { Unsigned, Signed, Address, Descriptor, F16, BF16, CB16, F32, F64 };

  Format format = Format::Unsigned;
  std::uint8_t bits = 0;

  constexpr bool is_float() const { return format >= Format::F16; }
  constexpr bool is_signed() const { return format == Format::Signed; }
  // In memory. A bool takes a whole word.
  constexpr int bytes() const {
    return bits <= 1 || (bits > 8 && bits <= 16) ? 2 : bits <= 8 ? 1 : bits <= 32 ? 4 : 8;
  }
  // A value is held in 64 bits: a signed integer sign-extended, and all else with zeros above it.
  constexpr std::uint64_t wrap(std::uint64_t value) const {
    if (bits == 0) return 0;
    const int unused = 64 - bits;
    if (is_signed()) return static_cast<std::uint64_t>(static_cast<std::int64_t>(value << unused) >> unused);
    return value << unused >> unused;
  }
  friend constexpr bool operator==(Scalar, Scalar) = default;
};

constexpr Scalar kBool{Scalar::Format::Unsigned, 1};
constexpr Scalar kU16{Scalar::Format::Unsigned, 16};
constexpr Scalar kU64{Scalar::Format::Unsigned, 64};
constexpr Scalar kDescriptor{Scalar::Format::Descriptor, 64};
constexpr Scalar kDouble{Scalar::Format::F64, 64};

enum class Arithmetic : std::uint8_t {
  Add,
  Subtract,
  Multiply,
  Divide,
  Remainder,
  ShiftLeft,
  ShiftRight,
  And,
  Or,
  Xor,
  Equal,
  NotEqual,
  Less,
  LessOrEqual,
  WithAddress,  // These four change one field of a descriptor.
  Moved,
  WithExtent,
  WithStride,
  Least,
  Power,
  Negate,  // From here on there is one operand.
  Convert,
  Reinterpret,
  Absolute,
  Floor,
  Ceiling,
  SquareRoot,
  InverseSquareRoot,
  Inverse,
  Exponential,
  Logarithm,
  Sine,
  Cosine,
  Tanh,
  Sigmoid,
};

struct Calculation {
  Arithmetic kind = Arithmetic::Add;
  Scalar type;    // Of the result.
  Scalar source;  // Of the first operand.

  bool is_comparison() const { return kind >= Arithmetic::Equal && kind <= Arithmetic::LessOrEqual; }
  bool is_unary() const { return kind >= Arithmetic::Negate; }
  bool divides_integers() const {
    return (kind == Arithmetic::Divide || kind == Arithmetic::Remainder) && !type.is_float();
  }
  friend bool operator==(const Calculation&, const Calculation&) = default;
};

double float_value(Scalar type, std::uint64_t bits);
// Rounds once, to nearest with ties to even.
std::uint64_t float_bits(Scalar type, double value);

// An integer divisor must not be 0.
std::uint64_t calculate(const Calculation& calculation, std::uint64_t a, std::uint64_t b);

}  // namespace wsesim::csl
