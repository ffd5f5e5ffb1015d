#include "sim/core/half.hpp"

#include <doctest/doctest.h>

namespace wsesim {

TEST_CASE("every finite half survives a trip through float") {
  int changed = 0;
  for (std::uint32_t bits = 0; bits <= 0xffff; ++bits) {
    const auto half = std::bit_cast<Half>(static_cast<std::uint16_t>(bits));
    if ((bits & 0x7fff) <= 0x7c00 && Half(static_cast<float>(half)).bits() != bits) ++changed;
  }
  CHECK(changed == 0);
}

TEST_CASE("halves round to nearest, ties to even") {
  CHECK(Half(1.0).bits() == 0x3c00);
  CHECK(static_cast<float>(Half(2049.0)) == 2048.0F);
  CHECK(static_cast<float>(Half(2051.0)) == 2052.0F);
  CHECK(static_cast<float>(Half(2049.0001)) == 2050.0F);
  CHECK(Half(65519.0).bits() == 0x7bff);
  CHECK(Half(-65520.0).bits() == 0xfc00);
  CHECK(Half(0x1p-25).bits() == 0);
  CHECK(Half(0x1.8p-24).bits() == 2);
}

}  // namespace wsesim
