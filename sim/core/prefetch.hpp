#pragma once

#include <cstddef>

namespace wsesim {

// Asks the host to bring objects into its cache. The address may be null or stale.
template <class T>
void prefetch(const T* first, std::size_t count = 1) {
  constexpr std::size_t kLineBytes = 64;
  const auto* bytes = reinterpret_cast<const char*>(first);
  for (std::size_t at = 0; first != nullptr && at < count * sizeof(T); at += kLineBytes) {
    __builtin_prefetch(bytes + at);
    asm volatile("");  // GCC deletes a loop, or a whole function, that does nothing but prefetch.
  }
}

}  // namespace wsesim
