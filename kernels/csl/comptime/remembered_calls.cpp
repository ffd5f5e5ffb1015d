#include "kernels/csl/comptime/remembered_calls.hpp"

namespace wsesim::csl {

Value* RememberedCalls::result_of(const Function& function, std::span<const Value> arguments) {
  constexpr std::size_t kMostForAFunction = 8192;
  Calls& calls = calls_[&function];
  const bool is_full = calls.results.size() == kMostForAFunction;
  // One that filled its table with hardly a repeat takes both coordinates, and never will repeat.
  if (is_full && calls.count < 2 * kMostForAFunction) return nullptr;
  ++calls.count;
  key_.clear();
  for (const Value& argument : arguments) {
    if (argument.parts || argument.ir != 0) return nullptr;
    for (const void* pointer : {static_cast<const void*>(argument.type), argument.target})
      key_.append(reinterpret_cast<const char*>(&pointer), sizeof pointer);
    key_.append(reinterpret_cast<const char*>(&argument.bits), sizeof argument.bits);
  }
  if (!is_full) return &calls.results[key_];
  const auto found = calls.results.find(key_);
  return found == calls.results.end() ? nullptr : &found->second;
}

}  // namespace wsesim::csl
