// The values of vector operations. An operation is cut into stretches in which every operand has one stride.
// Stretches of f32 run in loops that the compiler vectorises, and all others element by element.
#include <algorithm>
#include <cstring>

#include "pe/operation.hpp"
#include "sim/core/prefetch.hpp"

namespace wsesim {
namespace {

using Kind = Operand::Kind;

// An operand during one stretch.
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
  float real(int i) const { return type == Type::F32 ? get<float>(i) : static_cast<float>(get<Half>(i)); }
  std::uint32_t integer(int i) const {
    return type == Type::U32 ? get<std::uint32_t>(i) : get<std::uint16_t>(i);
  }
};

std::byte* bytes(const void* pointer) { return static_cast<std::byte*>(const_cast<void*>(pointer)); }

// Points at `element`, and shortens `count` to where the operand's stride ends.
Cursor memory_cursor(const Place& place, int element, int& count) {
  const std::ptrdiff_t size = bytes_of(place.type);
  std::ptrdiff_t index = 0;
  int outer = element;
  for (int loop = 0; loop + 1 < place.depth; ++loop) {
    const int turn = outer % place.loops[loop].count;
    if (loop == 0) count = std::min(count, place.loops[0].count - turn);
    index += std::ptrdiff_t{turn} * place.loops[loop].stride;
    outer /= place.loops[loop].count;
  }
  index += std::ptrdiff_t{outer} * place.loops[place.depth - 1].stride;
  return {place.data + index * size, place.loops[0].stride * size, place.type};
}

Cursor cursor(const Place& place, const Wire& wire, int first, int done, int& count) {
  if (place.in_memory()) return memory_cursor(place, first + done, count);
  if (!place.on_fabric()) return {bytes(&place.offset), 0, place.type};
  const std::ptrdiff_t step = place.is_packed ? 2 : 4;
  if (place.kind == Kind::Send) return {bytes(wire.out) + done * step, step, place.type};
  if (!wire.in_repeats) return {bytes(wire.in) + done * step, step, place.type};
  if (place.is_packed) count = 1;
  return {bytes(wire.in) + (place.is_packed ? done % 2 * 2 : 0), 0, place.type};
}

template <Opcode Op, class T>
T apply(T a, T b, T factor) {
  if constexpr (Op == Opcode::Move) return a;
  if constexpr (Op == Opcode::Add) return a + b;
  if constexpr (Op == Opcode::Subtract) return a - b;
  if constexpr (Op == Opcode::Multiply) return a * b;
  if constexpr (Op == Opcode::Divide) return a / b;
  if constexpr (Op == Opcode::Max) return a < b ? b : a;
  return a + b * factor;
}

template <Opcode Op, int StepA, int StepB>
void unit_stride_f32(Cursor to, Cursor a, Cursor b, float factor, int count) {
  to.step = 4;
  a.step = StepA;
  b.step = StepB;
  // The host's own prefetcher is too slow to start on vectors this short.
  constexpr int kPrefetchBytes = 2048;
  if (StepA != 0) prefetch(a.at, std::min(count * StepA, kPrefetchBytes));
  if (StepB != 0) prefetch(b.at, std::min(count * StepB, kPrefetchBytes));
  for (int i = 0; i < count; ++i) to.put(i, apply<Op>(a.get<float>(i), b.get<float>(i), factor));
}

template <Opcode Op>
void stretch(Cursor to, Cursor a, Cursor b, float factor, int count) {
  if (to.type == Type::F32 && a.type == Type::F32 && b.type == Type::F32 && to.step == 4) {
    if (a.step == 4 && b.step == 4) return unit_stride_f32<Op, 4, 4>(to, a, b, factor, count);
    if (a.step == 4 && b.step == 0) return unit_stride_f32<Op, 4, 0>(to, a, b, factor, count);
    if (a.step == 0 && b.step == 4) return unit_stride_f32<Op, 0, 4>(to, a, b, factor, count);
    if (a.step == 0 && b.step == 0) return unit_stride_f32<Op, 0, 0>(to, a, b, factor, count);
  }
  for (int i = 0; i < count; ++i) {
    switch (to.type) {
      case Type::F32: to.put(i, apply<Op>(a.real(i), b.real(i), factor)); break;
      case Type::F16: to.put(i, Half(apply<Op, double>(a.real(i), b.real(i), factor))); break;
      case Type::U32: to.put(i, apply<Op>(a.integer(i), b.integer(i), 0U)); break;
      case Type::U16: to.put(i, static_cast<std::uint16_t>(apply<Op>(a.integer(i), b.integer(i), 0U))); break;
    }
  }
}

}  // namespace

void compute(const Operation& op, int first, int count, const Wire& wire) {
  using enum Opcode;
  constexpr std::array kStretches{stretch<Move>,   stretch<Add>, stretch<Subtract>,   stretch<Multiply>,
                                  stretch<Divide>, stretch<Max>, stretch<MultiplyAdd>};
  for (int done = 0; done < count;) {
    int length = count - done;
    const Cursor to = cursor(op.destination, wire, first, done, length);
    const Cursor a = cursor(op.a, wire, first, done, length);
    const Cursor b = cursor(op.b, wire, first, done, length);
    const bool rewrites_one_value = op.opcode == Move && to.step == 0 && a.step == 0;
    kStretches[static_cast<int>(op.opcode)](to, a, b, op.factor, rewrites_one_value ? 1 : length);
    done += length;
  }
}

}  // namespace wsesim
