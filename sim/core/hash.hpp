// A 64-bit fingerprint that is the same on every platform. It notices accidents, and is not meant to
// withstand an attack. The GPU timings that ship are filed under such hashes, so the recipe must stay as it
// is.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "sim/core/random.hpp"

namespace wsesim {

class Hash {
 public:
  Hash& add(std::uint64_t word) {
    state_ = mix_bits(state_ + word + 1);
    return *this;
  }
  Hash& add(std::string_view text) {
    for (const unsigned char letter : text) add(letter);
    return *this;
  }
  Hash& add(const std::array<int, 3>& cell) { return add(cell[0]).add(cell[1]).add(cell[2]); }

  std::uint64_t value() const { return state_; }
  // Sixteen hexadecimal digits.
  std::string digits() const {
    std::string text;
    for (int shift = 60; shift >= 0; shift -= 4) text += "0123456789abcdef"[state_ >> shift & 15];
    return text;
  }

 private:
  std::uint64_t state_ = 0;
};

}  // namespace wsesim
