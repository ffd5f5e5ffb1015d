#include "validation/gpu/workload/model_plan.hpp"

#include <algorithm>

namespace wsesim::gpu {
namespace {

class Planner {
 public:
  Planner(const ModelWork& work, const Extent& extent, const std::vector<Order>& orders)
      : work_(work), extent_(extent), orders_(orders), tensors_(work.depth()) {}

  ModelPlan plan() {
    View h = plan_.x = orders_[0] == Order::SparseFirst ? View{} : input_of(0);
    if (extent_.is_sampled && !h.empty()) add({.kind = Step::Gather, .out = h});
    for (int layer = 0; layer < work_.depth(); ++layer) {
      const View y = layer + 1 < work_.depth() ? input_of(layer + 1) : tensor(rows(layer + 1), out(layer));
      tensors_[layer].h = h;
      tensors_[layer].y = h = plan_.y = y;
      forward(layer);
    }
    if (work_.pass == Pass::Forward) return plan_;

    View dy = output_gradient_of(work_.depth() - 1);
    add({.kind = Step::Loss, .out = dy, .a = plan_.y});
    for (int layer = work_.depth() - 1; layer >= 0; --layer) {
      const View dh = layer > 0 ? output_gradient_of(layer - 1) : View{};
      backward(layer, dy, dh);
      dy = dh;
    }
    add({.kind = Step::Update});
    return plan_;
  }

 private:
  struct Tensors {
    View h;
    View y;
    View weights;  // Both of a sage layer.
    View middle;   // What the layer's first half gives its second. Of sage: [h | A h], or [h W_self | h W].
    View middle_gradient;
  };

  int padded(int width) const {
    const int packet = work_.dtype == "f16" ? 8 : 4;
    return (width + packet - 1) / packet * packet;
  }
  int in(int layer) const { return padded(work_.width_into(layer)); }
  int out(int layer) const { return in(layer + 1); }
  std::int64_t rows(int layer) const { return static_cast<std::int64_t>(extent_.nodes[layer]); }
  bool is_sage(int layer) const { return work_.layers[layer].kind == LayerKind::Sage; }
  bool is_gat(int layer) const { return work_.layers[layer].kind == LayerKind::Gat; }
  bool aggregates_first(int layer) const { return orders_[layer] == Order::AggregateFirst; }
  View own_part(int layer, View both) const { return is_sage(layer) ? both.left_half() : View{}; }
  View neighbor_part(int layer, View both) const { return is_sage(layer) ? both.right_half() : both; }

  void add(const Step& step) { plan_.steps.push_back(step); }

  View tensor(std::int64_t count, int columns, Store store = Store::Activations) {
    constexpr int kAlignment = 128;
    std::int64_t& size = plan_.sizes[static_cast<std::size_t>(store)];
    const View view{store, size, count, columns, columns};
    size += (count * columns + kAlignment - 1) / kAlignment * kAlignment;
    return view;
  }

  View input_of(int layer) {
    if (!is_sage(layer) || !aggregates_first(layer)) return tensor(rows(layer), in(layer));
    return (tensors_[layer].middle = tensor(rows(layer), 2 * in(layer))).left_half();
  }

  // Beside a sample's outputs the self part of the middle has no gradient, so those rows stay 0.
  View output_gradient_of(int layer) {
    if (!is_sage(layer) || aggregates_first(layer)) return tensor(rows(layer + 1), out(layer));
    return (tensors_[layer].middle_gradient = tensor(rows(layer), 2 * out(layer)))
        .left_half()
        .top(rows(layer + 1));
  }

  void forward(int layer) {
    Tensors& t = tensors_[layer];
    const int matrices = is_sage(layer) ? 2 : 1;
    const bool relu = work_.layers[layer].relu;
    LayerParameters& p = plan_.parameters.emplace_back();
    p.bias = tensor(1, out(layer), Store::Vectors);
    if (aggregates_first(layer)) {
      t.weights = tensor(std::int64_t{matrices} * in(layer), out(layer), Store::Matrices);
      p.weight = is_sage(layer) ? t.weights.lower_half() : t.weights;
      if (is_sage(layer)) p.self_weight = t.weights.top(in(layer));
      t.middle = is_sage(layer) ? t.middle.top(t.y.rows) : tensor(t.y.rows, in(layer));
      add({Step::Aggregate, layer, neighbor_part(layer, t.middle), t.h});
      add({Step::Dense, layer, t.y, t.middle, t.weights, p.bias, relu});
      return;
    }
    t.weights = tensor(in(layer), matrices * out(layer), Store::Matrices);
    p.weight = neighbor_part(layer, t.weights);
    p.self_weight = own_part(layer, t.weights);
    t.middle = tensor(rows(layer), t.weights.columns);
    add(t.h.empty() ? Step{Step::SparseDense, layer, t.middle, t.weights}
                    : Step{Step::Dense, layer, t.middle, t.h, t.weights});
    if (is_gat(layer)) {
      p.attention = tensor(2, out(layer), Store::Vectors);
      add({.kind = Step::Attention, .layer = layer, .a = t.middle});
    }
    add({Step::Aggregate, layer, t.y, neighbor_part(layer, t.middle), own_part(layer, t.middle), p.bias,
         relu});
  }

  // dh is empty in the first layer, since x needs no gradient.
  void backward(int layer, View dy, View dh) {
    const Tensors& t = tensors_[layer];
    add({.kind = Step::BiasGradient,
         .layer = layer,
         .out = dy,
         .a = work_.layers[layer].relu ? t.y : View{}});
    const auto transposed = [&](Step::Kind kind, View to, View a, View b) {
      add({.kind = kind, .layer = layer, .out = to, .a = a, .b = b, .transpose_first = true});
    };
    const auto through_weights = [&](View to, View from) {
      add({.layer = layer, .out = to, .a = from, .b = t.weights, .transpose_second = true});
    };
    if (aggregates_first(layer)) {
      transposed(Step::Dense, t.weights.gradient(), t.middle, dy);
      if (dh.empty()) return;
      const View dm = tensor(t.middle.rows, t.middle.columns);
      through_weights(dm, dy);
      transposed(Step::Aggregate, dh, neighbor_part(layer, dm), own_part(layer, dm));
      return;
    }
    const View dm = is_sage(layer) ? t.middle_gradient : tensor(t.middle.rows, t.middle.columns);
    const View through_scores = is_gat(layer) ? tensor(dm.rows, dm.columns) : View{};
    if (is_gat(layer)) add({Step::AttentionGradient, layer, through_scores, t.middle, dy});
    transposed(Step::Aggregate, neighbor_part(layer, dm), dy, through_scores);
    if (t.h.empty()) {
      transposed(Step::SparseDense, t.weights.gradient().top(work_.features), dm, {});
    } else {
      transposed(Step::Dense, t.weights.gradient(), t.h, dm);
    }
    if (!dh.empty()) through_weights(dh, dm);
  }

  const ModelWork& work_;
  const Extent& extent_;
  const std::vector<Order>& orders_;
  std::vector<Tensors> tensors_;
  ModelPlan plan_;
};

}  // namespace

ModelPlan plan_model(const ModelWork& work, const Extent& extent, const std::vector<Order>& orders) {
  return Planner(work, extent, orders).plan();
}

}  // namespace wsesim::gpu
