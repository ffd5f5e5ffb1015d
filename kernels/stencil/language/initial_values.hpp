// The fields before the first step, for any run of cells and from any thread. Noise is never stored.
#pragma once

#include <span>
#include <vector>

#include "kernels/stencil/language/workload.hpp"
#include "sim/core/random.hpp"

namespace wsesim::stencil {

class InitialValues {
 public:
  // Reads the fields that come from files. Cells are then named as in `work.transposed(order)`.
  InitialValues(const Workload& work, std::uint64_t seed, Triple order = {0, 1, 2});

  // The cells from `first` along the last axis, rounded to the workload's precision.
  void fill(int field, Triple first, std::span<float> values) const;

  // A cell's place in an [x, y, z] array of the workload as written.
  std::int64_t index_of(Triple cell) const {
    return cell[0] * strides_[0] + cell[1] * strides_[1] + cell[2] * strides_[2];
  }

 private:
  struct Source {
    Initial initial;
    Random noise;
    std::vector<float> stored;
  };

  Precision precision_;
  std::array<std::int64_t, kAxes> strides_{};
  std::vector<Source> sources_;
};

}  // namespace wsesim::stencil
