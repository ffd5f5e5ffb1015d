#pragma once

#include <doctest/doctest.h>

#include <initializer_list>
#include <string>

namespace wsesim::testing {

// Checks that `action` throws an E whose message holds every one of `parts`.
template <class E>
void check_error(auto&& action, std::initializer_list<std::string> parts) {
  try {
    action();
  } catch (const E& error) {
    const std::string message = error.what();
    for (const std::string& part : parts) {
      CHECK_MESSAGE(message.find(part) != std::string::npos, "'", part, "' is not in: ", message);
    }
    return;
  }
  FAIL("nothing was thrown");
}

}  // namespace wsesim::testing
