// Where a PE's symbols and stack lie in its SRAM.
#pragma once

#include "kernels/csl/ir/pe_code.hpp"
#include "kernels/csl/options.hpp"

namespace wsesim::csl {

struct DataLayout {
  static constexpr std::int64_t kDropped = -1;
  // The vendor's data does not start at 0 either, and a DSD may start a little before its array.
  static constexpr int kFirstAddress = 64;

  std::vector<std::int64_t> addresses;  // By symbol.
  std::int64_t stack_address = 0;
  std::int64_t stack_end = 0;
  std::int64_t used_bytes = 0;  // With the padding, but not the gaps before fixed sections.
  std::int64_t end = 0;
};

// The module must be optimised, so that only the symbols in use are placed.
DataLayout lay_out_data(const PeCode& code, const Options& options);

}  // namespace wsesim::csl
