// Times a stencil's step: compiles several shapes of its kernel, keeps the fastest and checks it. The steps
// feed one another, as they do in a real run, and there is one launch a step.
#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>

#include "validation/gpu/cuda/baselines.cuh"
#include "validation/gpu/cuda/runtime_kernel.cuh"
#include "validation/gpu/cuda/stencil_source.hpp"

namespace wsesim::gpu {
namespace {

struct Variant {
  StencilShape shape;
  std::shared_ptr<RuntimeKernel> kernel;
  dim3 block;
  int planes = 1;

  std::string name() const {
    return "rows=" + std::to_string(shape.rows) + " ahead=" + std::to_string(shape.ahead) +
           " prefetch=" + std::to_string(shape.prefetch) + " block=" + std::to_string(block.x) + "x" +
           std::to_string(block.y) + " planes=" + std::to_string(planes);
  }
};

__global__ void fill_field(float* field, FieldLayout layout, int rows, int cells, Random random) {
  const int x = blockIdx.x / rows;
  const int y = blockIdx.x % rows;
  for (int z = threadIdx.x; z < cells; z += blockDim.x)
    field[layout.at(x, y, z)] = random.noise_at(layout.at(x, y, z));
}

class StencilProblem {
 public:
  explicit StencilProblem(const StencilWork& work) : work_(work), layout_(work) {
    const auto outputs = std::ranges::count_if(work.updates, [&](const auto& u) { return !work.rotates(u); });
    if (outputs == 0)
      throw std::runtime_error("the stencil only rotates its fields, so there is nothing to time");
    for (int k = 0; k < work.fields + outputs; ++k) buffers_.emplace_back(layout_.size);
    reset();
  }

  void step(const Variant& variant, cudaStream_t stream) {
    std::vector<float*> pointers;
    for (const int buffer : buffer_of_) pointers.push_back(buffers_[buffer].data());
    std::vector<int> next = buffer_of_;
    int spare = 0;
    for (const FieldUpdate& update : work_.updates) {
      if (work_.rotates(update)) {
        next[update.field] = buffer_of_[work_.terms[update.term].field];
        continue;
      }
      while (std::ranges::count(buffer_of_, spare) > 0) ++spare;
      pointers.push_back(buffers_[spare].data());
      next[update.field] = spare++;
    }
    buffer_of_ = next;

    int planes = variant.planes;
    std::vector<void*> arguments;
    for (float*& pointer : pointers) arguments.push_back(&pointer);
    arguments.push_back(&planes);
    const dim3 grid(blocks_for(layout_.row_cells, 4 * variant.block.x),
                    blocks_for(work_.grid[1], variant.shape.rows * variant.block.y),
                    blocks_for(work_.grid[0], planes));
    variant.kernel->launch(grid, variant.block, stream, arguments.data());
  }

  // One step from fresh inputs, compared along whole rows: at the corners, near the faces and at random.
  void verify(const Variant& variant) {
    reset();
    for (std::size_t k = work_.fields; k < buffers_.size(); ++k) buffers_[k].poison();
    run_once([&](cudaStream_t stream) { step(variant, stream); });
    Random random(2);
    const auto pick = [&](int size, int where) {
      const auto near = static_cast<int>(random.below(std::min(size, 10)));
      const std::array choices{0, size - 1, near, size - 1 - near, static_cast<int>(random.below(size))};
      return choices[std::min(where, 4)];
    };
    for (int sample = 0; sample < 256; ++sample) {
      verify_row(pick(work_.grid[0], sample % 16), pick(work_.grid[1], sample / 16));
    }
    reset();
  }

 private:
  struct Value {
    double exact = 0;
    double error = 0;  // A bound on what rounding to f32 after each operation can add.
  };

  void reset() {
    buffer_of_.clear();
    for (auto& buffer : buffers_) buffer.fill_bytes(0);
    for (int field = 0; field < work_.fields; ++field) {
      buffer_of_.push_back(field);
      fill_field<<<work_.grid[0] * work_.grid[1], 128>>>(buffers_[field].data(), layout_, work_.grid[1],
                                                         work_.grid[2], Random(1, field));
    }
  }

  static bool within(Cell cell, Cell begin, Cell end) {
    for (int axis = 0; axis < 3; ++axis) {
      if (cell[axis] < begin[axis] || cell[axis] >= end[axis]) return false;
    }
    return true;
  }

  Value input(int field, Cell cell) const {
    return {within(cell, {}, work_.grid) ? Random(1, field).noise_at(layout_.at(cell[0], cell[1], cell[2]))
                                         : 0};
  }

  static Value apply(Term::Kind kind, Value a, Value b) {
    const auto rounded = [](double exact, double error) {
      return Value{exact, error + 0x1p-22 * std::abs(exact)};
    };
    switch (kind) {
      case Term::Add: return rounded(a.exact + b.exact, a.error + b.error);
      case Term::Subtract: return rounded(a.exact - b.exact, a.error + b.error);
      case Term::Multiply:
        return rounded(a.exact * b.exact,
                       a.error * (std::abs(b.exact) + b.error) + b.error * std::abs(a.exact));
      case Term::Divide:
        return rounded(a.exact / b.exact,
                       (a.error + b.error * std::abs(a.exact / b.exact)) / std::abs(b.exact));
      default: return {-a.exact, a.error};
    }
  }

  Value reference(const FieldUpdate& update, Cell cell) const {
    if (!within(cell, update.begin, update.end)) return input(update.field, cell);
    std::vector<Value> values;
    for (const Term& term : work_.terms) {
      const Cell from{cell[0] + term.offset[0], cell[1] + term.offset[1], cell[2] + term.offset[2]};
      values.push_back(term.kind == Term::Constant ? Value{term.constant}
                       : term.kind == Term::Load   ? input(term.field, from)
                                                   : apply(term.kind, values[term.left], values[term.right]));
    }
    return values[update.term];
  }

  void verify_row(int x, int y) const {
    for (const FieldUpdate& update : work_.updates) {
      const std::vector<float> found =
          buffers_[buffer_of_[update.field]].read(layout_.at(x, y, 0), work_.grid[2]);
      for (int z = 0; z < work_.grid[2]; ++z) {
        const Value expected = reference(update, {x, y, z});
        if (std::abs(found[z] - expected.exact) <= expected.error || !std::isfinite(expected.exact)) continue;
        throw std::runtime_error("the stencil differs from the host reference at [" + std::to_string(x) +
                                 ", " + std::to_string(y) + ", " + std::to_string(z) + "]");
      }
    }
  }

  const StencilWork& work_;
  FieldLayout layout_;
  std::deque<DeviceArray<float>> buffers_;
  std::vector<int> buffer_of_;  // By field.
};

}  // namespace

Baselines time_stencil(const StencilWork& work) {
  constexpr int kMostBlocks = 65535;  // Along a launch's second and third axes.
  StencilProblem problem(work);
  const auto steps_of = [&](const Variant& variant) -> Launch {
    return [&](cudaStream_t stream) { problem.step(variant, stream); };
  };
  Variant best;
  double best_seconds = INFINITY;
  for (const StencilShape shape :
       {StencilShape{1, 0, 0}, {1, 1, 0}, {2, 0, 0}, {1, 0, 2}, {2, 0, 2}, {kMostRows, 0, 2}}) {
    const auto kernel = std::make_shared<RuntimeKernel>(stencil_source(work, shape), "step");
    for (const dim3 block :
         {dim3(16, 8), dim3(16, 16), dim3(32, 8), dim3(32, 4), dim3(64, 4), dim3(128, 1)}) {
      for (const int planes : {1, 2, 4, 8, 16, 32, 64}) {
        if (blocks_for(work.grid[0], planes) > kMostBlocks) continue;
        const Variant variant{shape, kernel, block, planes};
        const double seconds = trial(steps_of(variant));
        if (seconds >= best_seconds) continue;
        best_seconds = seconds;
        best = variant;
      }
    }
  }
  if (!best.kernel) throw std::runtime_error("the grid's first axis is too long for one launch");
  problem.verify(best);
  return {.tuned = {measure(steps_of(best)), best.name()}};
}

}  // namespace wsesim::gpu
