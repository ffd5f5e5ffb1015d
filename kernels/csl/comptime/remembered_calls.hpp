// The results of calls that had no effect and read no variable. A layout makes the same few millions of
// times.
#pragma once

#include "kernels/csl/comptime/value.hpp"

namespace wsesim::csl {

class RememberedCalls {
 public:
  // Where the result of this call is, or is to be put; its type is null until then. It is null if the call is
  // not worth remembering.
  Value* result_of(const Function& function, std::span<const Value> arguments);

 private:
  struct Calls {
    std::unordered_map<std::string, Value> results;
    std::size_t count = 0;
  };

  std::unordered_map<const Function*, Calls> calls_;
  std::string key_;
};

}  // namespace wsesim::csl
