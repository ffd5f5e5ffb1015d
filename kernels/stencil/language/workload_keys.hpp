// The keys that say what a stencil computes, and the Workload that they describe.
#pragma once

#include "kernels/stencil/language/workload.hpp"
#include "sim/core/parameters.hpp"

namespace wsesim::stencil {

// One value of the `initial` key.
Initial initial_of(const Setting& setting);

class WorkloadKeys {
 public:
  void declare(Parameters& p);
  // Parses the expressions. It reads no file.
  Workload workload() const;

 private:
  // The `star` or `box` shorthand.
  struct Shape {
    bool present = false;
    int radius = 1;
    Setting weights;
  };
  static void declare_shape(Parameters& p, Shape& shape, bool is_star);
  Setting updates() const;

  std::vector<int> grid_;
  std::int64_t steps_ = 1;
  Precision precision_ = Precision::F32;
  Boundary boundary_ = Boundary::Fixed;
  Shape star_;
  Shape box_;
  // These stay as written, since each knows its file and line.
  Setting constants_;
  Setting inputs_;
  Setting lets_;
  Setting updates_;
  Setting initial_;
  Setting margin_;
};

}  // namespace wsesim::stencil
