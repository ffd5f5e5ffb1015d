#include "kernels/csl/link/data_layout.hpp"

#include <algorithm>

namespace wsesim::csl {
namespace {

std::int64_t aligned(std::int64_t address, std::int64_t alignment) {
  return divide_up(address, alignment) * alignment;
}

std::vector<int> used_symbols(const PeCode& code) {
  const ir::Module& module = code.module;
  std::vector<int> open;
  for (int symbol = 0; symbol < std::ssize(module.symbols); ++symbol) {
    if (module.symbols[symbol].is_kept) open.push_back(symbol);
  }
  for (const PeSetup::FirstDsr& first : code.setup.first_dsrs) open.push_back(first.descriptor.symbol);
  for (const ir::Function& function : module.functions) {
    for (const ir::Instruction& each : function.instructions) {
      if (each.op == ir::Op::Constant) open.push_back(each.symbol);
      if (each.op == ir::Op::PeConstant) open.push_back(module.pe_constants[each.number].symbol);
    }
  }
  std::set<int> used;
  while (!open.empty()) {
    const int symbol = open.back();
    open.pop_back();
    if (symbol == ir::kNoSymbol || !used.insert(symbol).second) continue;
    for (const ir::Symbol::Patch& patch : module.symbols[symbol].patches) open.push_back(patch.value.symbol);
  }
  return {used.begin(), used.end()};
}

// The frames along the longest chain of calls. Recursion gets a fixed allowance.
std::int64_t stack_bytes(const ir::Module& module) {
  constexpr std::int64_t kFrameAlignment = 16;
  constexpr std::int64_t kForRecursion = 2048;
  const auto count = std::ssize(module.functions);
  std::vector<std::int64_t> below(count);  // The deepest start of each one's frame.
  std::vector<std::pair<int, int>> calls;
  for (int caller = 0; caller < count; ++caller) {
    for (const ir::Instruction& each : module.functions[caller].instructions) {
      if (each.op == ir::Op::Call) calls.emplace_back(caller, each.number);
      for (int callee = 0; each.op == ir::Op::CallPointer && callee < count; ++callee) {
        if (module.functions[callee].is_pointed_to) calls.emplace_back(caller, callee);
      }
    }
  }
  const auto end_of = [&](int function) {
    return below[function] + aligned(module.functions[function].frame_bytes, kFrameAlignment);
  };
  std::int64_t all_frames = 0;
  for (int function = 0; function < count; ++function) all_frames += end_of(function);
  std::int64_t deepest = 0;
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (const auto& [caller, callee] : calls)
      has_grown |= end_of(caller) > std::exchange(below[callee], std::max(below[callee], end_of(caller)));
    for (int function = 0; function < count; ++function) deepest = std::max(deepest, end_of(function));
    if (deepest > all_frames) return all_frames + kForRecursion;
  }
  return deepest;
}

}  // namespace

// Scalars and the stack come first, which keeps them clear of the span that live operations touch. Arrays
// follow in the order of their declarations.
DataLayout lay_out_data(const PeCode& code, const Options& options) {
  const std::vector<ir::Symbol>& symbols = code.module.symbols;
  std::vector<int> order = used_symbols(code);
  std::ranges::stable_sort(order, {}, [&](int index) {
    const ir::Symbol& symbol = symbols[index];
    return std::tuple(symbol.type.kind == HostType::Kind::Array, std::string_view(symbol.at.file->path),
                      symbol.at.line, symbol.at.column);
  });

  DataLayout layout{std::vector(symbols.size(), DataLayout::kDropped), DataLayout::kFirstAddress};
  layout.stack_end = layout.stack_address + stack_bytes(code.module);
  std::map<std::string, std::int64_t> section_ends(options.section_addresses.begin(),
                                                   options.section_addresses.end());
  std::map<std::int64_t, std::int64_t> fixed;  // Their first and last addresses.
  for (const int index : order) {
    const auto section = section_ends.find(symbols[index].section);
    if (section == section_ends.end()) continue;
    const std::int64_t address = layout.addresses[index] = aligned(section->second, symbols[index].alignment);
    section->second = address + symbols[index].bytes;
    const auto meets = [&](const auto& other) {
      return other.first < section->second && address < other.second;
    };
    if (address < layout.stack_end || std::ranges::any_of(fixed, meets))
      throw CompileError(symbols[index].at,
                         fmt::format("the section '{}' overlaps other data", section->first));
    fixed[address] = section->second;
    layout.end = std::max(layout.end, section->second);
    layout.used_bytes += symbols[index].bytes;
  }

  std::int64_t next = layout.stack_end;
  layout.used_bytes += layout.stack_end - layout.stack_address;
  for (const int index : order) {
    if (layout.addresses[index] != DataLayout::kDropped) continue;
    const ir::Symbol& symbol = symbols[index];
    std::int64_t address = aligned(next, symbol.alignment);
    layout.used_bytes += address - next + symbol.bytes;
    for (const auto& [first, end] : fixed) {
      if (first < address + symbol.bytes && address < end) address = aligned(end, symbol.alignment);
    }
    layout.addresses[index] = address;
    next = address + symbol.bytes;
  }
  layout.end = aligned(std::max(layout.end, next), 4);
  return layout;
}

}  // namespace wsesim::csl
