// What a layout block says: the rectangle, each PE's file and parameters, its routes, and the exported names.
#pragma once

#include <map>

#include "kernels/csl/comptime/value.hpp"
#include "kernels/csl/ir/color_config.hpp"
#include "sim/core/machine.hpp"

namespace wsesim::csl {

// PEs with the same file, whose parameters differ at most in their numbers.
struct Family {
  const SyntaxTree* tree = nullptr;
  Value parameters;  // Those of its first member.
  Position at;
  std::vector<std::uint32_t> members;        // Indices in the rectangle.
  std::vector<Wide> first_numbers;           // The numbers in `parameters`, in order.
  std::vector<std::vector<Wide>> differing;  // For each of those, every member's; empty if all agree.

  // The parameters of one member, with a formula on each number that differs.
  Value parameters_of(std::size_t member, Formulas& formulas) const;
  void differing_numbers(std::size_t member, std::vector<Wide>& numbers) const;
};

class Layout {
 public:
  struct Export {
    ExportedName name;
    const Type* type;
  };

  // These return false if the PE already has one.
  bool set_code(Coord pe, const SyntaxTree& tree, const Value& parameters, Position at);
  bool set_color(Coord pe, int color, const ColorConfig& config, Position at);
  std::optional<Coord> pe_without_code() const;
  int find_export(std::string_view name) const;  // -1 if there is none.

  std::optional<Mesh> rectangle;
  std::vector<Family> families;
  ColorPlan colors;
  std::vector<Export> exports;

 private:
  void take_apart(const Value& value);

  std::vector<bool> has_code_;
  std::unordered_map<std::string, std::size_t> family_by_key_;
  std::map<ColorConfig, std::uint32_t> config_numbers_;
  std::string key_;  // Scratch, for one PE's parameters: all but the numbers, and the numbers.
  std::vector<Wide> numbers_;
};

}  // namespace wsesim::csl
