// Which array holds which time level. A step reads each field in its slot and writes a spare slot. The slots
// then trade arrays, so `prev: u` copies nothing.
#pragma once

#include <vector>

#include "kernels/stencil/language/workload.hpp"

namespace wsesim::stencil {

class Rotation {
 public:
  static constexpr int kNotWritten = -1;

  explicit Rotation(const Workload& work);

  // Slot f holds field f before a step. The spare slots follow.
  int slots() const { return static_cast<int>(rings_.size()); }
  int field_of(int slot) const { return fields_[slot]; }
  // Where a step computes the field: a spare slot, or its own if nothing reads it.
  int written_slot(int field) const { return written_[field]; }

  // The arrays that a slot holds in turn. Array s starts in slot s.
  const std::vector<int>& ring(int slot) const { return rings_[slot]; }
  int array(int slot, std::int64_t step) const { return rings_[slot][step % std::ssize(rings_[slot])]; }

 private:
  std::vector<int> fields_;
  std::vector<int> written_;
  std::vector<std::vector<int>> rings_;
};

}  // namespace wsesim::stencil
