// What a vector operation reads and writes: memory, the fabric or a constant. These are CSL's descriptors.
#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <type_traits>

#include "fabric/direction.hpp"
#include "sim/core/half.hpp"

namespace wsesim {

// A run without numerics drops the floating-point types and keeps the integers.
enum class Type : std::uint8_t { F32, F16, U32, U16 };

constexpr int bytes_of(Type type) { return type == Type::F32 || type == Type::U32 ? 4 : 2; }
constexpr bool is_float(Type type) { return type == Type::F32 || type == Type::F16; }

template <class T>
consteval Type type_of() {
  if constexpr (std::is_same_v<T, float>) {
    return Type::F32;
  } else if constexpr (std::is_same_v<T, Half>) {
    return Type::F16;
  } else if constexpr (std::is_same_v<T, std::uint32_t>) {
    return Type::U32;
  } else {
    static_assert(std::is_same_v<T, std::uint16_t>, "a PE holds float, Half, uint32_t and uint16_t");
    return Type::U16;
  }
}

// One loop of a memory operand. The stride is in elements, and 0 repeats.
struct Loop {
  int count = 0;
  int stride = 1;
};

struct Operand {
  enum class Kind : std::uint8_t { None, Constant, Memory, Receive, Send };
  static constexpr int kMaxLoops = 4;

  Kind kind = Kind::None;
  Type type = Type::F32;
  Color color{};
  bool is_packed = false;
  bool advances_switch = false;
  std::uint8_t depth = 1;
  std::uint16_t array = 0;
  std::int32_t offset = 0;              // Of the first element in its array; or the bits of a constant.
  std::array<Loop, kMaxLoops> loops{};  // Innermost first.

  constexpr Operand() = default;
  constexpr Operand(float value) : kind(Kind::Constant), offset(std::bit_cast<std::int32_t>(value)) {}

  constexpr bool in_memory() const { return kind == Kind::Memory; }
  constexpr bool on_fabric() const { return kind == Kind::Receive || kind == Kind::Send; }
  constexpr std::int64_t size() const {
    std::int64_t elements = loops[0].count;
    for (int loop = 1; loop < depth; ++loop) elements *= loops[loop].count;
    return elements;
  }

  // For a fabric operand of a 16-bit type: two values share each wavelet.
  constexpr Operand packed(bool on = true) const {
    Operand copy = *this;
    copy.is_packed = on;
    return copy;
  }
  // For a send: the PE's own switch advances behind the last wavelet.
  constexpr Operand then_advance(bool on = true) const {
    Operand copy = *this;
    copy.advances_switch = on;
    return copy;
  }
};

// An integer as an operand. A float is one as it stands.
constexpr Operand integer_constant(std::uint32_t value) {
  Operand operand(0.0F);
  operand.type = Type::U32;
  operand.offset = static_cast<std::int32_t>(value);
  return operand;
}

constexpr int kLikeOtherOperands = -1;

constexpr Operand receive(Color color, int elements = kLikeOtherOperands, Type type = Type::F32) {
  Operand operand;
  operand.kind = Operand::Kind::Receive;
  operand.type = type;
  operand.color = color;
  operand.loops[0].count = elements;
  return operand;
}

constexpr Operand send(Color color, int elements = kLikeOtherOperands, Type type = Type::F32) {
  Operand operand = receive(color, elements, type);
  operand.kind = Operand::Kind::Send;
  return operand;
}

// A handle to an array in one PE's SRAM, for kernels that choose the element type at run time.
struct Buffer {
  std::uint16_t id = 0;
  Type type = Type::F32;
  int size = 0;
  int address = 0;  // In bytes.

  constexpr Operand strided(int offset, int count, int stride) const {
    Operand operand;
    operand.kind = Operand::Kind::Memory;
    operand.type = type;
    operand.array = id;
    operand.offset = offset;
    operand.loops[0] = {count, stride};
    return operand;
  }
  constexpr Operand slice(int offset, int count) const { return strided(offset, count, 1); }
  // Up to four nested loops, innermost first.
  Operand nested(int offset, std::initializer_list<Loop> loops) const;
  constexpr operator Operand() const { return slice(0, size); }
};

template <class T>
struct Array : Buffer {};

}  // namespace wsesim
