// What lets PEs share code though their parameters differ. While one PE's code is compiled, every number that
// depends on a differing parameter carries a formula. Where the compiler looks at such a number, to take a
// branch or size an array, it pins the formula to its value. Any PE whose formulas agree at all the pins gets
// the same code, and its own values for the rest.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "kernels/csl/ir/scalar.hpp"
#include "kernels/csl/syntax/source.hpp"

namespace wsesim::csl {

constexpr Scalar kComptimeInt{Scalar::Format::Signed, 128};
// Holds a comptime_int that a run-time branch chooses, until it meets a type.
constexpr Scalar kUntyped{Scalar::Format::Signed, 63};

bool fits(Wide value, Scalar type);

// calculate(), with comptime_int. It gives nothing for a division by zero, or a result beyond 128 bits.
std::optional<Wide> fold(const Calculation& calculation, Wide a, Wide b);

// The place of a step among the formulas. 0 stands for none.
using Formula = std::uint32_t;

class Formulas {
 public:
  struct Pin {
    Formula formula;
    std::size_t steps_before;
    Wide value;
  };

  Formula input(int index) { return add({.kind = Step::Kind::Input, .number = index}); }
  Formula constant(Wide value) { return add({.number = value}); }
  Formula calculated(const Calculation& calculation, Formula a, Formula b) {
    return add({Step::Kind::Calculated, calculation, a, b});
  }
  // These two fail for a PE whose value is out of range.
  void require_fit(Formula a, Scalar type) { add({Step::Kind::Fits, {.type = type}, a}); }
  void require_index(Formula a, Wide size) { add({.kind = Step::Kind::IsIndex, .a = a, .number = size}); }
  // An entry is a formula, or else a constant.
  using Table = std::vector<std::pair<Formula, Wide>>;
  Formula looked_up(Table table, Formula index);

  void pin(Formula formula, Wide value);
  bool varies(Formula formula) const { return formula != 0 && !steps_[formula].is_pinned; }
  const std::vector<Pin>& pins() const { return pins_; }
  std::size_t size() const { return steps_.size(); }

  // Works out steps from `first` up to `last` for one PE. False if one fails, as compiling that PE would.
  bool work_out(std::size_t first, std::size_t last, std::span<const Wide> inputs,
                std::vector<Wide>& values) const;

 private:
  struct Step {
    enum class Kind : std::uint8_t { Constant, Input, Calculated, Fits, IsIndex, LookedUp };
    Kind kind = Kind::Constant;
    Calculation calculation;
    Formula a = 0;
    Formula b = 0;
    Wide number = 0;
    bool is_pinned = false;
  };

  Formula add(const Step& step) {
    steps_.push_back(step);
    return static_cast<Formula>(steps_.size() - 1);
  }

  std::vector<Step> steps_{1};
  std::vector<Pin> pins_;
  std::vector<Table> tables_;
};

}  // namespace wsesim::csl
