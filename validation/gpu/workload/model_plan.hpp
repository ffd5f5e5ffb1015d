// A model's pass as a list of launches. The CUDA program runs the list, and a card's model prices it.
//
// Matrices are row-major, and their rows are padded with zeros to 16 bytes. A sage layer's two products are
// one: it puts h beside A h, or W_self beside W. Bias and ReLU are part of the launch before them.
#pragma once

#include "validation/gpu/workload/model_work.hpp"

namespace wsesim::gpu {

// SparseFirst is for a first layer: its transform goes through the entries of a sparse x.
enum class Order { AggregateFirst, TransformFirst, SparseFirst };

// Vectors are biases and attention. A vector's gradient is kept in f32, at the vector's own offset.
enum class Store { Activations, Matrices, MatrixGradients, Vectors };

struct View {
  Store store = Store::Activations;
  std::int64_t offset = 0;  // In values, as `pitch` is.
  std::int64_t rows = 0;
  int columns = 0;
  int pitch = 0;

  bool empty() const { return rows == 0; }
  double values() const { return static_cast<double>(rows) * columns; }
  View top(std::int64_t count) const { return {store, offset, count, columns, pitch}; }
  View left_half() const { return {store, offset, rows, columns / 2, pitch}; }
  View right_half() const { return {store, offset + columns / 2, rows, columns / 2, pitch}; }
  View lower_half() const { return {store, offset + rows / 2 * pitch, rows / 2, columns, pitch}; }
  View gradient() const { return {Store::MatrixGradients, offset, rows, columns, pitch}; }
};

struct Step {
  enum Kind {
    Gather,             // out = the sample's rows of x.
    Dense,              // out = a b + bias.
    Aggregate,          // out = A a + b + bias, with the layer's A. b may have fewer rows.
    SparseDense,        // out = x a.
    Attention,          // Sets the coefficients of the layer's A from its transformed input a.
    AttentionGradient,  // out = what the gradient b of the layer's output gives a through those coefficients.
    BiasGradient,       // Zeroes `out` where the ReLU's output a is 0, and sums its rows.
    Loss,               // out = the gradient of the mean softmax cross-entropy of a.
    Update
  };

  Kind kind = Dense;
  int layer = 0;
  View out;
  View a;
  View b;
  View bias;
  bool relu = false;
  bool transpose_first = false;  // Of the two factors.
  bool transpose_second = false;
};

// Matrices are [in, out]. What a layer does not have is empty.
struct LayerParameters {
  View weight;
  View self_weight;
  View bias;
  View attention;  // A row for the destination, and one for the source.
};

struct ModelPlan {
  std::vector<Step> steps;
  std::vector<LayerParameters> parameters;
  View x;  // Empty if it is sparse.
  View y;
  std::array<std::int64_t, 4> sizes{};  // In values, by Store.

  std::int64_t size_of(Store store) const { return sizes[static_cast<std::size_t>(store)]; }
};

// For each layer, the orders that are worth trying, with the likely best first.
std::vector<std::vector<Order>> orders_to_try(const ModelWork& work, const Extent& extent);
ModelPlan plan_model(const ModelWork& work, const Extent& extent, const std::vector<Order>& orders);

// It has a part for each step of the plan with the likely best orders.
Demand demand_of(const ModelWork& work, const Extent& extent);

}  // namespace wsesim::gpu
