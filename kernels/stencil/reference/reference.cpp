#include "kernels/stencil/reference/reference.hpp"

#include <cfloat>
#include <optional>

#include "kernels/stencil/reference/evaluator.hpp"
#include "sim/core/error.hpp"
#include "sim/core/parallel.hpp"
#include "sim/core/types.hpp"

namespace wsesim::stencil {
namespace {

using Grids = std::vector<Estimates>;  // By field. An empty one is still as it started.

// Columns with the ghost cells around them, and the scratch of one thread.
class Patch {
 public:
  Patch(const Workload& work, const FieldReader& start)
      : work_(work), start_(start), rounding_(work), evaluator_(work), column_(work.grid[2]) {
    for (const Node& node : work.nodes) ghost_.include(node.offset);
    fields_.resize(work.fields.size());
    next_row_.resize(work.fields.size());
  }

  // Calls `visit(field, x, y, values, errors)` with the next z column of each updated field.
  void step(const Box& cells, const Grids& before, const auto& visit) {
    extent_ = ghost_.around(cells);
    strides_ = {extent_.size(1) * extent_.size(2), extent_.size(2), 1};
    for (int field = 0; field < std::ssize(fields_); ++field) load(field, before[field]);
    for (int x = cells.low[0]; x < cells.high[0]; ++x) {
      const std::ptrdiff_t first = index_of(x, cells.low[1]);
      evaluate_row(first, cells.size(1) * strides_[1] - (extent_.size(2) - cells.size(2)));
      for (int field = 0; field < std::ssize(fields_); ++field) {
        for (int y = cells.low[1]; y < cells.high[1] && work_.fields[field].update != kNoNode; ++y) {
          double* values = &next_row_[field].values[index_of(x, y) - first];
          double* errors = &next_row_[field].errors[index_of(x, y) - first];
          restore_exact_cells(field, x, y, values, errors);
          visit(field, x, y, values, errors);
        }
      }
    }
  }

 private:
  // Of the cell at z = 0.
  std::ptrdiff_t index_of(int x, int y) const {
    return std::ptrdiff_t{x - extent_.low[0]} * strides_[0] + (y - extent_.low[1]) * strides_[1] -
           extent_.low[2];
  }

  void load(int field, const Estimates& grid) {
    Estimates& loaded = fields_[field];
    loaded.resize(extent_.cells());
    const auto [width, height, depth] = work_.grid;
    const bool wraps = work_.boundary == Boundary::Periodic;
    for (int x = extent_.low[0]; x < extent_.high[0]; ++x) {
      for (int y = extent_.low[1]; y < extent_.high[1]; ++y) {
        double* values = &loaded.values[index_of(x, y)];
        double* errors = &loaded.errors[index_of(x, y)];
        const Triple source{wrapped(x, width), wrapped(y, height), 0};
        if (wraps || (source[0] == x && source[1] == y)) {
          load_column(field, grid, source, values, errors);
        } else {
          std::fill_n(values, depth, 0);
          std::fill_n(errors, depth, 0);
        }
        const auto pad = [&](int z) {
          values[z] = wraps ? values[wrapped(z, depth)] : 0;
          errors[z] = wraps ? errors[wrapped(z, depth)] : 0;
        };
        for (int z = extent_.low[2]; z < 0; ++z) pad(z);
        for (int z = depth; z < extent_.high[2]; ++z) pad(z);
      }
    }
  }

  void load_column(int field, const Estimates& grid, Triple first, double* values, double* errors) {
    const int depth = work_.grid[2];
    const Rounding rounding = rounding_;
    if (grid.values.empty()) {
      start_(field, first, column_);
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
  void evaluate_row(std::ptrdiff_t first, int length) {
    for (Estimates& row : next_row_) row.resize(length);
    for (int done = 0; done < length; done += Evaluator::kStrip) {
      const int count = std::min(Evaluator::kStrip, length - done);
      evaluator_.evaluate(fields_, strides_, first + done, count);
      for (std::size_t field = 0; field < fields_.size(); ++field) {
        const int root = work_.fields[field].update;
        Estimates& row = next_row_[field];
        if (root != kNoNode) evaluator_.copy_result(root, count, &row.values[done], &row.errors[done]);
      }
    }
  }

  // A cell that keeps its value or is a plain copy is not rounded, so it gets the charge back.
  void restore_exact_cells(int field, int x, int y, double* values, double* errors) const {
    const int copied = work_.copied_field(field);
    const Estimates& source = fields_[copied >= 0 ? copied : field];
    const Box& updated = work_.fields[field].updated;
    const bool is_computed = copied < 0 && updated.spans(0, x) && updated.spans(1, y);
    const auto restore = [&, at = index_of(x, y)](int from, int to) {
      for (int z = from; z < to; ++z) {
        values[z] = source.values[at + z];
        errors[z] = source.errors[at + z] - rounding_.charge(values[z]);
      }
    };
    if (is_computed) restore(0, updated.low[2]);
    restore(is_computed ? updated.high[2] : 0, work_.grid[2]);
  }

  const Workload& work_;
  const FieldReader& start_;
  Rounding rounding_;
  Evaluator evaluator_;
  Reach ghost_;
  Box extent_;
  Triple strides_{};
  std::vector<Estimates> fields_;
  std::vector<Estimates> next_row_;
  std::vector<float> column_;
};

std::vector<Box> patches_of(const Workload& work) {
  constexpr int kSide = 24;
  constexpr int kLeastRowCells = 2048;
  const int height = std::max(kSide, kLeastRowCells / work.grid[2]);
  std::vector<Box> patches;
  for (int x = 0; x < work.grid[0]; x += kSide) {
    for (int y = 0; y < work.grid[1]; y += height) {
      patches.push_back(intersection({{x, y, 0}, {x + kSide, y + height, work.grid[2]}}, work.whole()));
    }
  }
  return patches;
}

// Calls `body(scratch, index)` for each patch, on all threads.
void for_each_patch(const Workload& work, const FieldReader& start, std::size_t patches, const auto& body) {
  ParallelGuard guard;
#pragma omp parallel if (patches > 1)
  {
    std::optional<Patch> scratch;
#pragma omp for schedule(dynamic)
    for (std::size_t index = 0; index < patches; ++index)
      guard.run([&] { body(scratch ? *scratch : scratch.emplace(work, start), index); });
  }
  guard.rethrow();
}

}  // namespace

Verification compare_with_reference(const Workload& work, Triple order, int steps, const FieldReader& start,
                                    const FieldReader& end) {
  const std::vector<Box> patches = patches_of(work);
  const int depth = work.grid[2];
  Grids before(work.fields.size());
  Grids after(work.fields.size());
  for (int step = 1; step < steps; ++step) {
    for (std::size_t field = 0; field < after.size(); ++field) {
      if (work.fields[field].update != kNoNode) after[field].resize(work.whole().cells());
    }
    for_each_patch(work, start, patches.size(), [&](Patch& scratch, std::size_t index) {
      scratch.step(patches[index], before,
                   [&](int field, int x, int y, const double* values, const double* errors) {
                     const std::int64_t at = (std::int64_t{x} * work.grid[1] + y) * depth;
                     std::copy_n(values, depth, &after[field].values[at]);
                     std::copy_n(errors, depth, &after[field].errors[at]);
                   });
    });
    std::swap(before, after);
  }

  constexpr double kLargestHalf = 65504;
  const double largest = work.precision == Precision::F16 ? kLargestHalf : FLT_MAX;
  std::vector<Verification> by_patch(patches.size());
  for_each_patch(work, start, patches.size(), [&](Patch& scratch, std::size_t index) {
    std::vector<float> found(depth);
    Verification check;
    scratch.step(
        patches[index], before, [&](int field, int x, int y, const double* values, const double* errors) {
          end(field, {x, y, 0}, found);
          for (int z = 0; z < depth; ++z) {
            // After many steps the bound itself overflows, though the values are sound and can still be
            // compared.
            const bool is_sound = steps > 1 && std::abs(values[z]) <= largest && std::isfinite(found[z]);
            if (!is_sound && !(std::abs(values[z]) + errors[z] <= largest)) {
              check.skip();
            } else if (check.compare(found[z], values[z], std::fmin(errors[z], 2 * largest))) {
              Triple cell{};
              for (int axis = 0; axis < kAxes; ++axis) cell[order[axis]] = Triple{x, y, z}[axis];
              check.worst = fmt::format("{}[{}, {}, {}]", work.fields[field].name, cell[0], cell[1], cell[2]);
            }
          }
        });
    by_patch[index] = check;
  });

  Verification all;
  for (const Verification& part : by_patch) all.merge(part);
  return all;
}

std::int64_t reference_bytes(const Workload& work, int steps) {
  const std::int64_t updated =
      std::ranges::count_if(work.fields, [](const Field& field) { return field.update != kNoNode; });
  return std::min(steps - 1, 2) * updated * work.whole().cells() * std::int64_t{2 * sizeof(double)};
}

}  // namespace wsesim::stencil
