// One sweep of a stage over a patch of columns, with the ghost cells around them. It is the scratch of one
// thread.
#pragma once

#include <functional>

#include "kernels/stencil/reference/evaluator.hpp"

namespace wsesim::stencil {

// Gives the cells of a field from `first` along z. It is called from any thread.
using FieldReader = std::function<void(int field, Triple first, std::span<float>)>;

// The values before a stage.
struct Values {
  FieldReader start;
  std::vector<Estimates> grids;  // By field. An empty one is still as it started.
  Estimates scalars;
};

// An output's z column at x and y. For a reduction it holds the argument.
struct ColumnOf {
  int output = 0;
  int x = 0;
  int y = 0;
  const double* values = nullptr;
  const double* errors = nullptr;
};

class Patch {
 public:
  Patch(const Workload& work, const Stage& stage, const Values& before);

  void sweep(const Box& cells, const std::function<void(const ColumnOf&)>& visit);

 private:
  std::ptrdiff_t index_of(int x, int y) const;  // Of the cell at z = 0.
  void load(int field);
  void load_column(int field, Triple first, double* values, double* errors);
  void evaluate_row(std::ptrdiff_t first, int length);
  void restore_exact_cells(const Output& output, int x, int y, double* values, double* errors) const;

  const Workload& work_;
  const Stage& stage_;
  const Values& before_;
  Rounding rounding_;
  Evaluator evaluator_;
  Reach ghost_;
  Box extent_;
  Triple strides_{};
  std::vector<Estimates> fields_;
  std::vector<Estimates> next_row_;  // By output.
  std::vector<float> column_;
};

std::vector<Box> patches_of(Triple grid);

}  // namespace wsesim::stencil
