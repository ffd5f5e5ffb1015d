#include "pe/operation.hpp"
#include "sim/core/error.hpp"
#include "tests/support/errors.hpp"

namespace wsesim::testing {
namespace {

using enum Opcode;
using enum Type;

// The bits of one element, from one in memory and a constant.
std::uint32_t result_of(Opcode opcode, Type to, Type from, std::uint32_t bits, const Operand& b = {}) {
  std::uint32_t result = 0;
  Operation operation(opcode, raw(to).slice(0, 1), raw(from).slice(4, 1), b);
  operation.places[Operation::Destination].data = reinterpret_cast<std::byte*>(&result);
  operation.places[Operation::A].data = reinterpret_cast<std::byte*>(&bits);
  compute(operation, 0, 1);
  return result;
}

std::uint32_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

TEST_CASE("operations on bits work within the width and sign of their type") {
  CHECK(result_of(And, U16, U16, 0xf0f0, integer_constant(0xff00)) == 0xf000);
  CHECK(result_of(Or, U16, U16, 0xf0f0, integer_constant(0xff00)) == 0xfff0);
  CHECK(result_of(Xor, U16, U16, 0xf0f0, integer_constant(0xff00)) == 0x0ff0);
  CHECK(result_of(ShiftLeft, U16, U16, 0x8001, integer_constant(1)) == 2);
  CHECK(result_of(ShiftRight, U16, U16, 0x8000, integer_constant(4)) == 0x0800);
  CHECK(result_of(ShiftRight, I16, I16, 0x8000, integer_constant(4)) == 0xf800);
  CHECK(result_of(ShiftRight, I32, I32, 0x80000000, integer_constant(99)) == 0xffffffff);
  CHECK(result_of(LeadingZeros, I16, I16, 0x0100) == 7);
  CHECK(result_of(TrailingZeros, U16, U16, 0) == 16);
  CHECK(result_of(CountOnes, I16, I16, 0xffff) == 16);
  CHECK(result_of(Absolute, I16, I16, 0xfffb) == 5);
  CHECK(result_of(Max, I16, I16, 0xfffb, integer_constant(2)) == 2);
  CHECK(result_of(Max, U16, U16, 0xfffb, integer_constant(2)) == 0xfffb);
}

TEST_CASE("an add with carry sums numbers of several words") {
  std::array<std::uint16_t, 3> sum{0xffff, 0xffff, 1};
  std::array<std::uint16_t, 3> one{1, 0, 0};
  Operation operation(AddWithCarry, raw(U16).slice(0, 3), raw(U16).slice(0, 3), raw(U16).slice(6, 3));
  operation.places[0].data = operation.places[1].data = reinterpret_cast<std::byte*>(sum.data());
  operation.places[2].data = reinterpret_cast<std::byte*>(one.data());
  compute(operation, 0, 1);
  compute(operation, 1, 2);
  CHECK((sum == std::array<std::uint16_t, 3>{0, 0, 2}));
}

TEST_CASE("signs and exponents of floats change exactly") {
  CHECK(result_of(Negate, F16, F16, 0x3c00) == 0xbc00);
  CHECK(result_of(Absolute, F32, F32, bits_of(-2.5F)) == bits_of(2.5F));
  CHECK(result_of(Normalize, F32, F32, bits_of(-12)) == bits_of(-1.5F));
  CHECK(result_of(Scale, F32, F32, bits_of(12), integer_constant(-2)) == bits_of(3));
}

TEST_CASE("a conversion to an integer truncates and saturates, and one to bfloat16 rounds to even") {
  CHECK(result_of(Convert, I16, F32, bits_of(-2.9F)) == 0xfffe);
  CHECK(result_of(Convert, I16, F32, bits_of(1e9F)) == 0x7fff);
  CHECK(result_of(Convert, F32, I16, 0xfffe) == bits_of(-2));
  CHECK(result_of(Move, BF16, F32, 0x3f808000) == 0x3f80);
  CHECK(result_of(Move, BF16, F32, 0x3f818000) == 0x3f82);
}

TEST_CASE("a move keeps every bit of a NaN") {
  CHECK(result_of(Move, F16, F16, 0x7c01) == 0x7c01);
  CHECK(result_of(Move, F32, F32, 0x7f800001) == 0x7f800001);
}

TEST_CASE("an operation on bits refuses floats") {
  check_error<ProgramError>([] { result_of(And, F32, F32, 0, 1.0F); }, {"and needs integer operands"});
}

}  // namespace
}  // namespace wsesim::testing
