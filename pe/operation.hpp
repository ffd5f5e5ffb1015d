// A vector operation, its arithmetic and its price.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "pe/operand.hpp"
#include "sim/core/machine.hpp"

namespace wsesim {

enum class Opcode : std::uint8_t { Move, Add, Subtract, Multiply, Divide, Max, MultiplyAdd };

std::string_view name_of(Opcode opcode);

// An operand, and where its first element lies.
struct Place : Operand {
  int address = 0;            // In SRAM.
  std::byte* data = nullptr;  // On the host; null if the run keeps no values of this type.
};

// destination = a (op) b, or a + b * factor, element by element and in order.
struct Operation {
  Opcode opcode = Opcode::Move;
  float factor = 0;
  int elements = 0;
  Place destination;
  Place a;
  Place b;

  // Checks the operands against each other, works out `elements`, and rounds the constants.
  void settle();
};

// Wavelet payloads for a stretch of an operation. Both point at the wavelet of its first element.
struct Wire {
  const std::uint32_t* in = nullptr;
  bool in_repeats = false;  // Every wavelet is the same, and only one is stored.
  std::uint32_t* out = nullptr;
};

// Computes `count` elements from `first` on. The only place where a PE's arithmetic is rounded.
void compute(const Operation& operation, int first, int count, const Wire& wire = {});

// Datapath cycles for the elements, without set-up.
std::int64_t element_cycles(const Operation& operation, const Machine& machine);

}  // namespace wsesim
