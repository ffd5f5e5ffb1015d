// What the steps of a model's plan ask of a card, and which orders that favours.
#include <algorithm>

#include "validation/gpu/workload/model_plan.hpp"

namespace wsesim::gpu {
namespace {

class StepDemands {
 public:
  StepDemands(const ModelWork& work, const Extent& extent, const ModelPlan& plan)
      : work_(work), extent_(extent), plan_(plan), value_bytes_(work.dtype == "f16" ? 2 : 4) {}

  std::vector<Demand> of(const Step& step) const {
    const double bytes = (step.out.values() + step.a.values() + step.b.values()) * value_bytes_;
    const LayerWork& layer = work_.layers[step.layer];
    const double entries =
        extent_.entries[step.layer] + (layer.has_self_loops() ? extent_.nodes[step.layer + 1] : 0);
    const Demand scores{.kind = DemandKind::Scores, .items = entries, .reads = entries * layer.heads};
    switch (step.kind) {
      case Step::Dense: {
        const double inner = step.transpose_first ? static_cast<double>(step.a.rows) : step.a.columns;
        return {{.kind = DemandKind::Dense,
                 .bytes = bytes,
                 .read_bytes = value_bytes_,
                 .flops = 2 * step.out.values() * inner}};
      }
      case Step::Aggregate: return {gather(step, bytes, entries, extent_.popular_sources)};
      case Step::SparseDense:
        return {gather(step, bytes, extent_.nodes[0] * work_.features * work_.density, extent_.nodes[0])};
      case Step::Attention: return {map(bytes), scores};
      case Step::AttentionGradient:
        return {gather(step, bytes, entries, extent_.popular_sources), scores, scores, map(bytes)};
      case Step::Gather: return {map(2 * bytes)};
      case Step::BiasGradient: return {map(bytes + step.a.values() * value_bytes_)};
      case Step::Loss: return {map(bytes)};
      case Step::Update: break;
    }
    const double state_bytes = work_.pass == Pass::Adam ? 24 : 8;
    return {map(static_cast<double>(plan_.size_of(Store::Matrices)) * (state_bytes + 2 * value_bytes_))};
  }

 private:
  static Demand map(double bytes) { return {.kind = DemandKind::Map, .bytes = bytes}; }

  Demand gather(const Step& step, double bytes, double entries, double popular) const {
    return {.kind = DemandKind::Aggregation,
            .bytes = bytes + 8 * entries,
            .items = static_cast<double>(step.out.rows),
            .reads = entries,
            .read_bytes = step.a.columns * value_bytes_,
            .popular_sources = std::min(popular, static_cast<double>(step.a.rows))};
  }

  const ModelWork& work_;
  const Extent& extent_;
  const ModelPlan& plan_;
  double value_bytes_;
};

std::vector<Demand> parts_of(const ModelWork& work, const Extent& extent, const std::vector<Order>& orders) {
  const ModelPlan plan = plan_model(work, extent, orders);
  const StepDemands demands(work, extent, plan);
  std::vector<Demand> parts;
  for (const Step& step : plan.steps) std::ranges::move(demands.of(step), std::back_inserter(parts));
  return parts;
}

// In bytes from memory, with round ratios that any recent card is near. It only has to rank orders.
double rough_cost(const std::vector<Demand>& parts) {
  double cost = 0;
  for (const Demand& part : parts)
    cost += part.bytes + part.reads * part.read_bytes / 3 + part.flops / (part.read_bytes == 2 ? 200 : 15);
  return cost;
}

std::vector<Order> possible_orders(const ModelWork& work, int layer) {
  const LayerKind kind = work.layers[layer].kind;
  if (kind == LayerKind::Sage && work.aggregate == "max") return {Order::AggregateFirst};
  std::vector<Order> orders{Order::TransformFirst};
  if (kind != LayerKind::Gat) orders.push_back(Order::AggregateFirst);
  if (layer == 0 && work.density < 1) orders.push_back(Order::SparseFirst);
  return orders;
}

}  // namespace

std::vector<std::vector<Order>> orders_to_try(const ModelWork& work, const Extent& extent) {
  constexpr double kHopeless = 1.5;  // Times the cost of the whole pass with the layer's best order.
  std::vector<std::vector<Order>> all;
  std::vector<Order> best;
  for (int layer = 0; layer < work.depth(); ++layer) best.push_back(possible_orders(work, layer).front());
  for (int layer = 0; layer < work.depth(); ++layer) {
    const auto cost = [&](Order order) {
      std::vector<Order> orders = best;
      orders[layer] = order;
      return rough_cost(parts_of(work, extent, orders));
    };
    std::vector<Order>& orders = all.emplace_back(possible_orders(work, layer));
    std::ranges::stable_sort(orders, {}, cost);
    best[layer] = orders.front();
    std::erase_if(orders, [&](Order order) { return cost(order) > kHopeless * cost(best[layer]); });
  }
  return all;
}

Demand demand_of(const ModelWork& work, const Extent& extent) {
  std::vector<Order> best;
  for (const std::vector<Order>& orders : orders_to_try(work, extent)) best.push_back(orders.front());
  return {.kind = work.pass == Pass::Forward ? DemandKind::Forward : DemandKind::Training,
          .parts = parts_of(work, extent, best)};
}

}  // namespace wsesim::gpu
