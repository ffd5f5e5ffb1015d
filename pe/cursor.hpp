// An operand while the elements of an operation are computed: where it starts, its step and its type.
#pragma once

#include <cstring>

#include "pe/operation.hpp"

namespace wsesim {

struct Cursor {
  std::byte* at;
  std::ptrdiff_t step;  // In bytes.
  Type type;

  template <class T>
  T get(int i) const {
    T value;
    std::memcpy(&value, at + i * step, sizeof value);
    return value;
  }
  template <class T>
  void put(int i, T value) const {
    std::memcpy(at + i * step, &value, sizeof value);
  }

  float real(int i) const {
    if (type == Type::F32) return get<float>(i);
    if (type == Type::F16) return static_cast<float>(get<Half>(i));
    return std::bit_cast<float>(std::uint32_t{get<std::uint16_t>(i)} << 16);
  }
  void put_real(int i, double value) const {
    if (type == Type::F32) return put(i, static_cast<float>(value));
    if (type == Type::F16) return put(i, Half(value));
    put(i, static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(rounded_to(type, value)) >> 16));
  }

  // The bits of any type. Those of a signed 16-bit integer are extended with its sign.
  std::uint32_t integer(int i) const {
    if (bytes_of(type) == 4) return get<std::uint32_t>(i);
    return type == Type::I16 ? static_cast<std::uint32_t>(get<std::int16_t>(i)) : get<std::uint16_t>(i);
  }
  void put_integer(int i, std::uint32_t value) const {
    if (bytes_of(type) == 4) return put(i, value);
    put(i, static_cast<std::uint16_t>(value));
  }
};

// Computes `count` elements of an opcode from Negate on.
void compute_rare(const Operation& operation, Cursor to, Cursor a, Cursor b, int count);

}  // namespace wsesim
