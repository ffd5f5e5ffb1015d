#pragma once

#include <initializer_list>

#include "sim/core/random.hpp"

namespace wsesim::testing {

// The draws that a random program is made of.
class Dice {
 public:
  explicit Dice(std::uint64_t seed) : random_(seed) {}

  int between(int least, int most) { return least + static_cast<int>(random_.below(most - least + 1)); }
  bool chance(double probability) { return random_.unit() < probability; }
  std::uint32_t word() { return static_cast<std::uint32_t>(random_.next()); }
  template <class T>
  T one_of(std::initializer_list<T> options) {
    return options.begin()[random_.below(options.size())];
  }
  auto& among(auto& options) { return options[random_.below(options.size())]; }

 private:
  Random random_;
};

}  // namespace wsesim::testing
