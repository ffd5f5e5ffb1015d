#include "fabric/control.hpp"

#include <array>

#include "sim/core/error.hpp"

namespace wsesim {
namespace {

constexpr std::array<int, Control::kMaxCommands> kCommandBits{22, 25, 28, 1, 4, 7, 10, 13};
constexpr std::array<int, Control::kMaxCommands> kFlagBits{24, 27, 0, 3, 6, 9, 12, 15};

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
  std::uint32_t rest = with_field(word_, kCommandBits.back(), 3, 0);
#pragma GCC unroll 7
  for (int place = 0; place < kMaxCommands - 1; ++place) {
    rest = with_field(rest, kCommandBits[place], 3, word_ >> kCommandBits[place + 1]);
    rest = with_field(rest, kFlagBits[place], 1, word_ >> kFlagBits[place + 1]);
  }
  return from_word(rest);
}

}  // namespace wsesim
