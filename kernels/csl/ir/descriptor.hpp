// How a DSD, and the settings of an operation, are each packed into one 64-bit value. The hardware's own
// layouts are not public.
#pragma once

#include <cstdint>

namespace wsesim::csl {

template <int First, int Bits>
struct BitField {
  static constexpr int kShift = First;
  static constexpr std::uint64_t kMask = ((std::uint64_t{1} << Bits) - 1) << First;

  static constexpr int of(std::uint64_t word) { return static_cast<int>((word & kMask) >> First); }
  static constexpr std::uint64_t with(std::uint64_t value, std::uint64_t word = 0) {
    return (word & ~kMask) | (value << First & kMask);
  }
};

namespace dsd {

enum class Kind : std::uint8_t { Linear, Nested, Circular, Input, Output, Fifo };

using Address = BitField<0, 24>;
using Extent = BitField<24, 16>;
using FifoNumber = Extent;
using Stride = BitField<40, 16>;  // Signed. Of a nested DSD, its shape; of a circular one, where it wraps.
using KindField = BitField<56, 3>;
using TakesIndex = BitField<59, 1>;

// A fabric DSD has these in place of its address and stride.
using Color = BitField<0, 8>;
using Queue = BitField<8, 8>;
using Priority = BitField<40, 2>;  // One more than a wsesim::Priority, or 0.
using IsControl = BitField<42, 1>;
using IsPacked = BitField<43, 1>;
using AdvancesSwitch = BitField<44, 1>;
using ZeroedSource = BitField<45, 2>;  // 1 or 2, or 0 for neither.
using TransformsControl = BitField<47, 1>;
constexpr int kMostQueues = 16;
constexpr int kUnnamed = 255;  // For a colour or a queue.

constexpr Kind kind_of(std::uint64_t word) { return static_cast<Kind>(KindField::of(word)); }
constexpr std::uint64_t blank(Kind kind) { return KindField::with(static_cast<std::uint64_t>(kind)); }

}  // namespace dsd

// What can be activated, blocked or unblocked, as one byte. Task ids come first, from 0.
namespace signal {

constexpr int kTeardownTask = 29;
constexpr int kTaskIds = 64;
constexpr int kFirstMicrothread = 64;
constexpr int kFirstColor = 96;
constexpr int kFirstInputQueue = 128;
constexpr int kFirstNamedTask = 160;  // Tasks given by name, in the order of their first mention.
constexpr int kCount = 256;

}  // namespace signal

namespace setting {

using Signal = BitField<0, 8>;  // On completion.
using ControlSignal = BitField<8, 8>;
using Microthread = BitField<16, 8>;
using Action = BitField<24, 2>;  // What is done to Signal.
using ControlAction = BitField<26, 2>;
using HasMicrothread = BitField<28, 1>;
using IsAsync = BitField<29, 1>;
using Priority = BitField<30, 2>;  // As in a DSD.
using SavesAddress = BitField<32, 1>;

enum : std::uint8_t { kNothing, kActivate, kUnblock, kTerminate };

}  // namespace setting

// The configuration register with the priority of signal 0.
constexpr int kFirstTaskPriority = 0x6300;

// A DSR's value is its file, times this, plus its number.
constexpr int kDsrsInAFile = 64;

}  // namespace wsesim::csl
