// A PE's arrays, and the operands that name cells in them. Every PE has the same ones, as if compiled once.
//
// A padded block is stored with its halo around it, so that one operation covers it at any offset. Otherwise
// the halos lie in a separate array, with only those that are read, and only one chunk deep unless they are
// kept. Arrays begin in different banks, so that a multiply-add seldom finds both sources in one.
#pragma once

#include "kernels/stencil/schedule/passes.hpp"
#include "kernels/stencil/schedule/rotation.hpp"
#include "kernels/stencil/schedule/tiling.hpp"

namespace wsesim::stencil {

struct ArrayPlan {
  std::string name;
  Type type = Type::F32;
  std::int64_t size = 0;
  int bank_offset_bytes = 0;
};

class Memory {
 public:
  Memory(const Workload& work, const Machine& machine, const Tiling& tiling, const Rotation& rotation,
         const Passes& passes, bool is_padded, bool multicast, int chunks);

  Type type() const { return type_; }
  bool is_padded() const { return is_padded_; }
  // The arrays of the slots come first, then the scalars if there are any, and then the scratch.
  const std::vector<ArrayPlan>& arrays() const { return arrays_; }
  Buffer buffer(int array) const;
  Array<float> scalars() const { return {buffer(static_cast<int>(extents_.size()))}; }
  int first_scratch() const { return first_temporary_; }
  std::int64_t sram_bytes() const { return sram_bytes_; }

  // Cells are counted from the PE's origin. These are the ones that a slot's array has room for.
  const Box& extent(int slot) const { return extents_[slot]; }
  std::int64_t index_in(int slot, Triple cell) const;

  // The operand's array is the slot, for the task to look up at each step.
  Operand in_slot(int slot, const Box& cells) const;
  // Cells that all lie on the same sides of the block `own`, in a field whose array is not padded.
  Operand in_halo(int field, const Box& cells, const Box& own, Depths chunk) const;
  Operand in_temporary(int temporary, const Box& cells, Depths chunk) const;
  // One word that swallows unwanted wavelets.
  Operand sink(Direction direction, int elements) const;

 private:
  // A part of the halo. For a single column it is one column, and for a block one of its eight sides and
  // corners.
  struct Zone {
    Box cells;  // On each axis, from the near edge of the block. In z, from the chunk unless it is kept.
    bool is_kept = false;
    std::int64_t start = 0;
  };

  int add_array(std::string name, Type type, std::int64_t size, std::int64_t bank);
  void add_slot(const Workload& work, const Rotation& rotation, const Passes& passes, int slot);
  void add_zones(const Passes& passes, bool multicast);
  Operand operand(int array, std::int64_t start, const Box& extent, const Box& cells) const;

  Type type_;
  Tiling tiling_;
  bool is_padded_;
  int bank_span_;  // In elements.
  std::int64_t sram_bytes_;
  std::vector<ArrayPlan> arrays_;
  std::vector<Box> extents_;
  Box temporary_extent_;  // In z, from the chunk.
  std::map<Column, Zone> zones_;
  int first_temporary_ = 0;
  int halo_array_ = 0;
  int sink_array_ = 0;
};

}  // namespace wsesim::stencil
