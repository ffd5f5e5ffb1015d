// IEEE 754 binary16, in software, since GCC 11 has no such type on x86-64.
#pragma once

#include <bit>
#include <cstdint>

namespace wsesim {

class Half {
 public:
  Half() = default;

  // Rounds once, to nearest with ties to even.
  constexpr explicit Half(double value) {
    const auto wide = std::bit_cast<std::uint64_t>(value);
    const double size = std::bit_cast<double>(wide & ~(1ULL << 63));
    std::uint64_t bits = 0;
    if (size != size) {
      bits = 0x7e00;
    } else if (size >= 65520.0) {
      bits = 0x7c00;
    } else if (size < 0x1p-14) {
      bits = std::bit_cast<std::uint64_t>(size + 0x1p28) & 0x7ff;  // The sum's last place is worth 2^-24.
    } else {
      const std::uint64_t rebased = std::bit_cast<std::uint64_t>(size) - ((1023ULL - 15) << 52);
      bits = (rebased + (1ULL << 41) - 1 + (rebased >> 42 & 1)) >> 42;
    }
    bits_ = static_cast<std::uint16_t>(bits | (wide >> 48 & 0x8000));
  }

  constexpr explicit operator float() const {
    const std::uint32_t rest = bits_ & 0x7fffU;
    float size = 0;
    if (rest < 0x400) {
      size = static_cast<float>(rest) * 0x1p-24F;
    } else {
      size = std::bit_cast<float>((rest << 13) + ((rest < 0x7c00 ? 127U - 15 : 255U - 31) << 23));
    }
    return (bits_ & 0x8000) != 0 ? -size : size;
  }

  constexpr std::uint16_t bits() const { return bits_; }

 private:
  std::uint16_t bits_;
};

}  // namespace wsesim
