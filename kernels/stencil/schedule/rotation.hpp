// Which array holds which time level. A stage reads each field in its slot and writes a spare slot. The slots
// then trade arrays, so `prev: u` copies nothing. A field whose old values are used up in time is written in
// place.
#pragma once

#include <set>
#include <vector>

#include "kernels/stencil/language/workload.hpp"

namespace wsesim::stencil {

// The stage without the plain copies that a trade of arrays does.
Stage without_trades(const Workload& work, const Stage& stage);

class Rotation {
 public:
  // For each stage, `in_place` has the fields that its operations could write in place.
  Rotation(const Workload& work, const std::vector<std::set<int>>& in_place);

  // Slot f holds field f before a step. The spare slots follow.
  int slots() const { return static_cast<int>(fields_.size()); }
  int field_of(int slot) const { return fields_[slot]; }
  // Within a step, arrays are named by the slot that held them at its start.
  int read_slot(int stage, int field) const { return reads_[stage][field]; }
  int written_slot(int stage, int field) const { return writes_[stage][field]; }
  // The slots that ever hold the same arrays as this one.
  std::vector<int> family(int slot) const;

  // The arrays that a slot holds at the start of step after step. Array s starts in slot s.
  const std::vector<int>& ring(int slot) const { return rings_[slot]; }
  int array(int slot, int step) const {
    const std::vector<int>& arrays = rings_[slot];
    return arrays.size() == 1 ? slot : arrays[step % static_cast<int>(arrays.size())];
  }

 private:
  std::vector<int> fields_;
  std::vector<int> families_;
  std::vector<std::vector<int>> reads_;
  std::vector<std::vector<int>> writes_;
  std::vector<std::vector<int>> rings_;
};

}  // namespace wsesim::stencil
