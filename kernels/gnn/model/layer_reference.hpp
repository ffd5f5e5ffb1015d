// The host's own layer in f64, and the bound that each simulated output is held to (docs/layers.md).
#pragma once

#include "kernels/gnn/model/model.hpp"
#include "sim/run/report.hpp"

namespace wsesim::layers {

// The first layer's inputs, as [node, feature].
std::vector<float> inputs_of(const Model& model, const Batch& batch);

// Checks one layer, from the inputs that it really had: a bound carried through all layers would be too loose
// to catch anything. Both arrays are [node, feature].
Verification verify_layer(const Model& model, int layer, const Batch& batch, std::span<const float> inputs,
                          std::span<const float> outputs);

}  // namespace wsesim::layers
