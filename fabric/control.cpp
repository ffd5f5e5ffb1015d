#include "fabric/control.hpp"

#include <array>

#include "sim/core/error.hpp"

namespace wsesim {
namespace {

// The flags of these commands are the bits 24, 27, 0, 3, 6, 9, 12 and 15.
constexpr std::array<int, Control::kMaxCommands> kCommandBits{22, 25, 28, 1, 4, 7, 10, 13};

constexpr std::uint32_t with_field(std::uint32_t word, int bit, std::uint32_t mask, std::uint32_t value) {
  return (word & ~(mask << bit)) | (value & mask) << bit;
}

}  // namespace

void Control::append(Command command) {
  if (count_ == kMaxCommands) throw ProgramError("a control wavelet holds at most {} commands", kMaxCommands);
  word_ = with_field(word_, kCommandBits[count_++], 3, static_cast<std::uint32_t>(command));
}

// The last place gets a command that does nothing, and keeps its flag.
Control Control::without_first() const {
  // Some programs set the mark in a wavelet of several commands, which its second and third then give away.
  constexpr std::uint32_t kSecondAndThird = 0x1fU << (kFirstFlag + 1);
  if ((word_ & (kSingle | kSecondAndThird)) == kSingle)
    return from_word(with_field(word_, kFirstCommand, 3, 0));
  // Each command and flag lies three bits above the one before it, but for a wrap from bit 29 to bit 0.
  constexpr std::uint32_t kStays = 0xc03f8000;
  constexpr std::uint32_t kShifted = 0x07c01fff;
  return from_word((word_ & kStays) | (word_ >> 3 & kShifted) | (word_ & 7) << 27);
}

}  // namespace wsesim
