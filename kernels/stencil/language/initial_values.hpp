// The fields before the first step, for any run of cells and from any thread, and the sources' signals. Only
// what comes from a file is stored.
#pragma once

#include <span>
#include <vector>

#include "kernels/stencil/language/workload.hpp"
#include "sim/core/random.hpp"

namespace wsesim::stencil {

class InitialValues {
 public:
  // Reads the files, and refuses values that the workload's type cannot hold. Cells are then named as in
  // `work.transposed(order)`.
  InitialValues(const Workload& work, std::uint64_t seed, Triple order = {0, 1, 2});

  // The cells from `first` along the last axis, rounded to the workload's precision.
  void fill(int field, Triple first, std::span<float> values) const;
  // What a source adds in a step, rounded likewise.
  float signal(int source, std::int64_t step) const;

  // A cell's place in an [x, y, z] array of the field as written. An input along one axis has just that axis.
  std::int64_t index_of(int field, Triple cell) const {
    const auto& strides = fields_[field].strides;
    return cell[0] * strides[0] + cell[1] * strides[1] + cell[2] * strides[2];
  }

 private:
  struct Origin {
    Initial initial;
    Random noise{0};
    std::array<std::int64_t, kAxes> strides{};
    std::vector<float> stored;
  };

  float rounded(float value) const;
  void require_range(const std::string& name, std::span<const float> values) const;

  Precision precision_;
  Triple order_;
  std::vector<Origin> fields_;
  std::vector<Origin> signals_;
};

}  // namespace wsesim::stencil
