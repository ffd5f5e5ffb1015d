#include "kernels/gnn/model/layer_reference.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/gnn/model/reference.hpp"
#include "sim/core/current_step.hpp"
#include "sim/core/parallel.hpp"

namespace wsesim::layers {
namespace {

double smallest_normal(Type type) { return type == Type::F16 ? 0x1p-14 : 0x1p-126; }

// What a node's matrices are applied to: its aggregation, and then its own input.
struct Operands {
  std::vector<double> values;
  std::vector<double> magnitudes;  // The sums of those of their terms.
  double terms = 0;                // Of the aggregation.
};

Operands operands_of(const Model& model, int index, const Batch& batch, std::uint32_t node,
                     std::span<const float> inputs) {
  const std::size_t in = model.layers[index].in;
  Operands operands{std::vector<double>(2 * in), std::vector<double>(2 * in)};
  const auto add = [&](std::size_t first, std::uint32_t source, double coefficient) {
    const double size =
        coefficient == 0 ? 0 : std::max(std::abs(coefficient), smallest_normal(model.work.dtype));
    for (std::size_t feature = 0; feature < in; ++feature) {
      const double input = inputs[source * in + feature];
      operands.values[first + feature] += coefficient * input;
      operands.magnitudes[first + feature] += size * std::abs(input);
    }
  };
  for (const Term term : model.terms(index, batch, node)) {
    add(0, term.source, term.coefficient);
    ++operands.terms;
  }
  add(in, node, 1);
  return operands;
}

struct Expected {
  double value;
  ErrorBound bound;
};

Expected expected(const Model& model, const Layer& layer, const Operands& operands, int output,
                  double largest_input) {
  double value = layer.bias[output];
  double magnitudes = std::abs(value);
  double squares = value * value;
  double weights = 1;
  for (int matrix = 0; matrix < layer.matrices(); ++matrix) {
    const float* row = &layer.weights[matrix][static_cast<std::size_t>(output) * layer.in];
    for (int input = 0; input < layer.in; ++input) {
      const double magnitude = std::abs(row[input]) * operands.magnitudes[matrix * layer.in + input];
      value += row[input] * operands.values[matrix * layer.in + input];
      magnitudes += magnitude;
      squares += magnitude * magnitude;
      weights += std::abs(row[input]);
    }
  }
  // Seeded weights have random signs, so partial sums and their errors grow only as square roots.
  const bool is_seeded = layer.is_seeded();
  const double products = 1.0 * layer.matrices() * layer.in;
  const double size = is_seeded ? std::min(magnitudes, 3 * std::sqrt(squares)) : magnitudes;
  const double sums =
      4 + operands.terms + (is_seeded ? std::min(products, 2 * std::sqrt(products)) : products);
  const auto [dtype, accumulate] = std::pair(model.work.dtype, model.work.accumulate);
  const double underflow = weights * std::max(smallest_normal(dtype), smallest_normal(accumulate));
  return {layer.relu ? std::max(0.0, value) : value,
          {(sums * unit_roundoff(accumulate) + 4 * unit_roundoff(dtype)) * (size + underflow), magnitudes,
           std::max(unit_roundoff(accumulate), unit_roundoff(dtype)) * (weights - 1) * largest_input}};
}

}  // namespace

std::vector<float> inputs_of(const Model& model, const Batch& batch) {
  const std::size_t features = model.work.features;
  std::vector<float> inputs(batch.vertex.size() * features);
  for (std::uint32_t node = 0; node < batch.vertex.size(); ++node)
    model.read_x(batch, node, 0, std::span(inputs).subspan(node * features, features));
  return inputs;
}

Verification verify_layer(const Model& model, int index, const Batch& batch, std::span<const float> inputs,
                          std::span<const float> outputs) {
  const CurrentStep step("verifying");
  constexpr std::uint32_t kChunk =
      256;  // Merged in order, so that the worst output is the same on any threads.
  const Layer& layer = model.layers[index];
  const std::uint32_t nodes = batch.within[model.output_hops(index)];
  std::vector<Verification> chunks(divide_up(nodes, kChunk));
  const double largest_input = largest_magnitude(inputs);
  const auto verify_node = [&](std::uint32_t node, Verification& verification) {
    const Operands operands = operands_of(model, index, batch, node, inputs);
    for (int output = 0; output < layer.out; ++output) {
      const auto [value, bound] = expected(model, layer, operands, output, largest_input);
      if (check_output(verification, outputs[std::size_t{node} * layer.out + output], value, bound))
        verification.worst = fmt::format("layer {}'s output [{}, {}]", index + 1, batch.vertex[node], output);
    }
  };
  ParallelGuard guard;
#pragma omp parallel for schedule(dynamic)
  for (std::uint32_t chunk = 0; chunk < chunks.size(); ++chunk) {
    for (std::uint32_t node = chunk * kChunk; node < std::min(nodes, (chunk + 1) * kChunk); ++node) {
      if (batch.vertex[node] != Batch::kPadding) guard.run([&] { verify_node(node, chunks[chunk]); });
    }
  }
  guard.rethrow();
  Verification all;
  for (const Verification& chunk : chunks) all.merge(chunk);
  return all;
}

}  // namespace wsesim::layers
