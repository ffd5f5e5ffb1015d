#include "kernels/stencil/language/initial_values.hpp"

#include "kernels/formats/npy.hpp"
#include "sim/core/error.hpp"
#include "sim/core/half.hpp"

namespace wsesim::stencil {
namespace {

// The tails of a smooth field may round to zero, so only its largest value is judged.
void require_f16_range(const Field& field, std::span<const float> values) {
  const float largest = std::ranges::max(values, {}, [](float value) { return std::abs(value); });
  const auto rounded = static_cast<float>(Half(largest));
  if (std::abs(rounded - largest) <= std::abs(largest) / 64) return;
  throw InputError(
      "kernel.initial: {}: the largest value of {}, {:g}, is too {} for kernel.dtype: f16, and would become "
      "{:g}",
      field.name, field.initial.file, largest, std::abs(largest) > 1 ? "large" : "small", rounded);
}

}  // namespace

InitialValues::InitialValues(const Workload& work, std::uint64_t seed, Triple order)
    : precision_(work.precision) {
  const std::array<std::int64_t, kAxes> as_written{std::int64_t{work.grid[1]} * work.grid[2], work.grid[2],
                                                   1};
  for (int axis = 0; axis < kAxes; ++axis) strides_[axis] = as_written[order[axis]];

  const std::vector<std::uint64_t> shape(work.grid.begin(), work.grid.begin() + work.dimensions);
  for (const Field& field : work.fields) {
    sources_.push_back({field.initial, Random(seed, sources_.size()), {}});
    if (field.initial.kind != Initial::Kind::File) continue;
    sources_.back().stored =
        read_npy_floats(field.initial.file, shape, work.dimensions == kAxes ? "(x, y, z)" : "(x, y)");
    if (precision_ == Precision::F16) require_f16_range(field, sources_.back().stored);
  }
}

void InitialValues::fill(int field, Triple first, std::span<float> values) const {
  const Source& source = sources_[field];
  const std::int64_t start = index_of(first);
  const std::int64_t stride = strides_[2];
  const std::int64_t count = std::ssize(values);
  switch (source.initial.kind) {
    case Initial::Kind::Noise:
      for (std::int64_t i = 0; i < count; ++i) values[i] = source.noise.noise_at(start + i * stride);
      break;
    case Initial::Kind::Constant:
      std::ranges::fill(values, static_cast<float>(source.initial.constant));
      break;
    case Initial::Kind::File:
      for (std::int64_t i = 0; i < count; ++i) values[i] = source.stored[start + i * stride];
      break;
  }
  if (precision_ == Precision::F32) return;
  for (float& value : values) value = static_cast<float>(Half(value));
}

}  // namespace wsesim::stencil
