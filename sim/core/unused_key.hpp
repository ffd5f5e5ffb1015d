// The refusal of a key that would have no effect. A sweep tells it from other mistakes, since the key may
// have an effect at another of its points.
#pragma once

#include <string>

#include "sim/core/error.hpp"
#include "sim/core/setting.hpp"

namespace wsesim {

class UnusedKey : public InputError {
 public:
  UnusedKey(const std::string& message, std::string dotted_key, const Setting* setting)
      : InputError("{}", message), dotted_key(std::move(dotted_key)), setting(setting) {}

  std::string dotted_key;
  const Setting* setting;  // Valid only while the settings are being read.
};

}  // namespace wsesim
