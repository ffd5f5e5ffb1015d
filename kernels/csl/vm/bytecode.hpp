// The register bytecode that a PE's tasks run. It does what the IR says in as few steps as it can; what that
// costs on the machine is kept apart, in bills.
#pragma once

#include "kernels/csl/ir/ir.hpp"
#include "pe/activity.hpp"
#include "pe/operand.hpp"

namespace wsesim::csl {

// Register 0 of each frame holds zero, so `register + constant` is either of the two.
using Register = std::uint16_t;

struct Source {
  Register reg = 0;
  std::uint64_t constant = 0;
};

struct Code {
  // `to` is the result, A is register `a`, and B is register `b` plus `constant`.
  enum class Op : std::uint8_t {
    Move,       // B
    AddSigned,  // Integer results drop their top `shift` bits.
    AddUnsigned,
    SubtractSigned,
    SubtractUnsigned,
    MultiplySigned,
    MultiplyUnsigned,
    And,
    Or,
    Xor,
    AddFloat,
    SubtractFloat,
    MultiplyFloat,
    MoveDescriptor,
    Calculate,  // Any other: `target` is its place in Bytecode::calculations.
    PeConstant,
    Coordinate,
    FrameAddress,
    LoadSigned,  // `bytes` at A + `target`.
    LoadUnsigned,
    Store,
    // The rest pay `bill` first.
    Jump,
    JumpIfZero,
    JumpIfEqual,
    JumpIfNotEqual,
    JumpIfLess,
    JumpIfLessOrEqual,
    JumpIfGreater,
    JumpIfGreaterOrEqual,
    Call,  // For these, `target` is a place in Bytecode::sites.
    Return,
    Effect,
  };

  Op op = Op::Move;
  std::uint8_t shift = 0;
  std::uint8_t bytes = 0;
  Register to = 0;
  Register a = 0;
  Register b = 0;
  std::uint32_t target = 0;
  std::uint32_t bill = 0;
  std::uint32_t line = 0;  // In Executable::lines.
  std::uint64_t constant = 0;
};

// An instruction with more operands than a Code holds.
struct Site {
  ir::Op op = ir::Op::Trap;
  Scalar type;
  std::uint64_t number = 0;
  std::vector<Source> operands;
  std::vector<Register> results;  // Of a call.
  ir::VectorForm form;
  std::array<wsesim::Type, 4> types{};  // Of a vector operation's destination, sources and factor.
  std::uint32_t line = 0;
};

// What the instructions since the last bill cost.
struct Bill {
  static constexpr int kCountBits = 21;

  Debt debt = 0;
  Debt arithmetic = 0;
  std::uint64_t counts = 0;  // From the lowest bits up: float operations, memory accesses and instructions.

  Bill& operator+=(const Bill& more) {
    debt += more.debt;
    arithmetic += more.arithmetic;
    counts += more.counts;
    return *this;
  }
};

struct Routine {
  std::uint32_t start = 0;
  int registers = 0;  // 0 if the function was dropped. Parameters come first, from register 1.
  int parameters = 0;
  int results = 0;
  int frame_bytes = 0;
};

struct Bytecode {
  struct LineShare {
    std::uint32_t bill;
    std::uint32_t line;
    Debt debt;
  };

  std::vector<Code> code;
  std::vector<Routine> routines;  // By function.
  std::vector<Site> sites;
  std::vector<Bill> bills;
  std::vector<Calculation> calculations;
  std::vector<LineShare> line_shares;
};

}  // namespace wsesim::csl
