#include "kernels/stencil/reference/patch.hpp"

namespace wsesim::stencil {

Patch::Patch(const Workload& work, const Stage& stage, const Values& before)
    : work_(work),
      stage_(stage),
      before_(before),
      rounding_(stage.nodes, work.precision),
      evaluator_(stage, work.precision, before.scalars),
      fields_(work.fields.size()),
      next_row_(stage.outputs.size()),
      column_(work.grid[2]) {
  for (const Node& node : stage.nodes) ghost_.include(node.offset);
}

void Patch::sweep(const Box& cells, const std::function<void(const ColumnOf&)>& visit) {
  extent_ = ghost_.around(cells);
  strides_ = {extent_.size(1) * extent_.size(2), extent_.size(2), 1};
  for (int field = 0; field < std::ssize(fields_); ++field) {
    if (stage_.reads(field) || stage_.update_of(field) != nullptr) load(field);
  }
  for (int x = cells.low[0]; x < cells.high[0]; ++x) {
    const std::ptrdiff_t first = index_of(x, cells.low[1]);
    evaluate_row(first, cells.size(1) * strides_[1] - (extent_.size(2) - cells.size(2)));
    for (int output = 0; output < std::ssize(next_row_); ++output) {
      for (int y = cells.low[1]; y < cells.high[1]; ++y) {
        double* values = &next_row_[output].values[index_of(x, y) - first];
        double* errors = &next_row_[output].errors[index_of(x, y) - first];
        if (stage_.kind == Stage::Kind::Update)
          restore_exact_cells(stage_.outputs[output], x, y, values, errors);
        visit({output, x, y, values, errors});
      }
    }
  }
}

std::ptrdiff_t Patch::index_of(int x, int y) const {
  return std::ptrdiff_t{x - extent_.low[0]} * strides_[0] + (y - extent_.low[1]) * strides_[1] -
         extent_.low[2];
}

void Patch::load(int field) {
  Estimates& loaded = fields_[field];
  loaded.resize(extent_.cells());
  const auto source = [&](int axis, int position) {
    return reached(position, work_.grid[axis], work_.fields[field].boundaries[axis]);
  };
  const int depth = work_.grid[2];
  for (int x = extent_.low[0]; x < extent_.high[0]; ++x) {
    for (int y = extent_.low[1]; y < extent_.high[1]; ++y) {
      double* values = &loaded.values[index_of(x, y)];
      double* errors = &loaded.errors[index_of(x, y)];
      if (source(0, x) && source(1, y)) {
        load_column(field, {*source(0, x), *source(1, y), 0}, values, errors);
      } else {
        std::fill_n(values, depth, 0);
        std::fill_n(errors, depth, 0);
      }
      const auto pad = [&](int z) {
        values[z] = source(2, z) ? values[*source(2, z)] : 0;
        errors[z] = source(2, z) ? errors[*source(2, z)] : 0;
      };
      for (int z = extent_.low[2]; z < 0; ++z) pad(z);
      for (int z = depth; z < extent_.high[2]; ++z) pad(z);
    }
  }
}

void Patch::load_column(int field, Triple first, double* values, double* errors) {
  const int depth = work_.grid[2];
  const Rounding rounding = rounding_;
  const Estimates& grid = before_.grids[field];
  if (grid.values.empty()) {
    before_.start(field, first, column_);
    const float* exact = column_.data();
#pragma omp simd
    for (int z = 0; z < depth; ++z) {
      values[z] = exact[z];
      errors[z] = rounding.charge(exact[z]);
    }
    return;
  }
  const std::int64_t at = (std::int64_t{first[0]} * work_.grid[1] + first[1]) * depth;
#pragma omp simd
  for (int z = 0; z < depth; ++z) {
    values[z] = grid.values[at + z];
    errors[z] = grid.errors[at + z] + rounding.charge(grid.values[at + z]);
  }
}

// A row is one run of memory. The ghost cells within it are computed too, and then ignored.
void Patch::evaluate_row(std::ptrdiff_t first, int length) {
  for (Estimates& row : next_row_) row.resize(length);
  for (int done = 0; done < length; done += Evaluator::kStrip) {
    const int count = std::min(Evaluator::kStrip, length - done);
    evaluator_.evaluate(fields_, strides_, first + done, count);
    for (std::size_t output = 0; output < next_row_.size(); ++output) {
      Estimates& row = next_row_[output];
      evaluator_.copy_result(stage_.outputs[output].root, count, &row.values[done], &row.errors[done]);
    }
  }
}

// A cell that keeps its value or is a plain copy is not rounded, so it gets the charge back.
void Patch::restore_exact_cells(const Output& output, int x, int y, double* values, double* errors) const {
  const auto restore = [&, at = index_of(x, y)](int field, int from, int to) {
    for (int z = from; z < to; ++z) {
      values[z] = fields_[field].values[at + z];
      errors[z] = fields_[field].errors[at + z] - rounding_.charge(values[z]);
    }
  };
  const Box& cells = output.cells;
  if (!cells.spans(0, x) || !cells.spans(1, y)) return restore(output.target, 0, work_.grid[2]);
  restore(output.target, 0, cells.low[2]);
  restore(output.target, cells.high[2], work_.grid[2]);
  if (const int copied = stage_.copied_field(output); copied >= 0)
    restore(copied, cells.low[2], cells.high[2]);
}

std::vector<Box> patches_of(Triple grid) {
  constexpr int kSide = 24;
  constexpr int kLeastRowCells = 2048;
  const int height = std::max(kSide, kLeastRowCells / grid[2]);
  std::vector<Box> patches;
  for (int x = 0; x < grid[0]; x += kSide) {
    for (int y = 0; y < grid[1]; y += height)
      patches.push_back(intersection({{x, y, 0}, {x + kSide, y + height, grid[2]}}, {{}, grid}));
  }
  return patches;
}

}  // namespace wsesim::stencil
