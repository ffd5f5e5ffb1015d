// A PE's arrays, and the operands that name cells in them. Every PE has the same ones, as if compiled once.
//
// A block of columns is stored with its halo around it. A single column has its halo in a separate array,
// only one chunk deep. Arrays begin in different banks, so that a multiply-add seldom finds both sources in
// one.
#pragma once

#include "kernels/stencil/schedule/halo.hpp"
#include "kernels/stencil/schedule/tiling.hpp"

namespace wsesim::stencil {

struct ArrayPlan {
  std::string name;
  std::int64_t size = 0;
  int bank_offset_bytes = 0;
};

class Memory {
 public:
  Memory(const Workload& work, const Machine& machine, const Tiling& tiling, const Rotation& rotation,
         const Lowered& lowered, bool multicast, int chunk_depth);

  Type type() const { return type_; }
  // The arrays of the slots come first, and the scratch after them.
  const std::vector<ArrayPlan>& arrays() const { return arrays_; }
  Buffer buffer(int array) const;
  std::int64_t sram_bytes() const { return sram_bytes_; }

  // Cells are counted from the PE's origin. These are the ones that a slot's array has room for.
  const Box& extent(int slot) const { return extents_[slot]; }
  std::int64_t index_in(int slot, Triple cell) const;
  bool stores(Column column) const { return halo_places_.contains(column); }

  // The operand's array is the slot, for the task to look up at each step.
  Operand in_slot(int slot, const Box& cells) const;
  // A field before the step, whether the cells are the PE's own or its halo.
  Operand in_field(int field, const Box& cells, Depths chunk) const;
  Operand in_temporary(int temporary, const Box& cells, Depths chunk) const;
  // One word that swallows unwanted wavelets.
  Operand sink(Direction direction, int elements) const;

 private:
  struct HaloPlace {
    std::int64_t start = 0;
    int least_dz = 0;
  };

  int add_array(std::string name, std::int64_t size, std::int64_t bank);
  void add_halo(const Lowered& lowered, bool multicast);
  Operand operand(int array, std::int64_t start, const Box& extent, const Box& cells) const;

  Type type_;
  Tiling tiling_;
  int chunk_depth_;
  int bank_span_;  // In elements.
  std::int64_t sram_bytes_;
  std::vector<ArrayPlan> arrays_;
  std::vector<Box> extents_;
  std::map<Column, HaloPlace> halo_places_;
  int halo_array_ = 0;
  int sink_array_ = 0;
};

}  // namespace wsesim::stencil
