#include "kernels/gnn/mappings/bands/model_report.hpp"

#include <cmath>

#include "kernels/gnn/mappings/bands/planner.hpp"
#include "kernels/gnn/model/reference.hpp"
#include "sim/core/text.hpp"

namespace wsesim::layers {
namespace {

const char* name_of(Type type) { return type == Type::F16 ? "f16" : "f32"; }

std::string describe(const Bands& bands) {
  const auto counted = [](int count, const char* noun) {
    return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
  };
  return fmt::format("{} of {} on {}", counted(bands.count(), "band"), counted(bands.slice, "feature"),
                     counted(bands.width, "column"));
}

std::string describe_layer(const Plan& plan, int index) {
  const Layer& layer = plan.model->layers[index];
  const Step& transform = *std::ranges::find_if(plan.steps, [&](const Step& step) {
    return step.layer == index && step.kind == Step::Kind::Transform;
  });
  const char* sage = plan.model->work.aggregator == Aggregator::Mean ? "sage (mean)" : "sage (sum)";
  return fmt::format("{} {} to {}{}, {} first; from {} to {}", layer.type == LayerType::Sage ? sage : "gcn",
                     layer.in, layer.out, layer.relu ? " with ReLU" : "",
                     plan.orders[index] == Order::AggregateFirst ? "aggregate" : "transform",
                     describe(plan.input(transform).bands), describe(plan.output(transform).bands));
}

std::int64_t dense_multiply_adds(const Plan& plan, std::span<const Rows> windows) {
  std::int64_t total = 0;
  for (const Step& step : plan.steps) {
    if (step.kind != Step::Kind::Transform) continue;
    const Layer& layer = plan.model->layers[step.layer];
    for (const Pass& pass : step.passes) {
      for (const Rows& rows : windows)
        total += std::ssize(pass.products) * rows.batch().within[pass.hops] * layer.in * layer.out;
    }
  }
  return total;
}

// The same on every platform.
std::string hash_of_weights(const Model& model) {
  std::uint64_t hash = 0;
  const auto absorb = [&](const std::vector<float>& values) {
    for (const float value : values) hash = mix_bits(hash + std::bit_cast<std::uint32_t>(value) + 1);
  };
  for (const Layer& layer : model.layers) {
    std::ranges::for_each(layer.weights, absorb);
    absorb(layer.bias);
  }
  return fmt::format("{:016x}", hash);
}

void store_sample(const Batch& batch, Report& report) {
  std::vector<std::int32_t> sources;
  std::vector<float> weights;
  for (const Batch::Edge edge : batch.edges) {
    sources.push_back(static_cast<std::int32_t>(edge.source));
    weights.push_back(edge.weight);
  }
  const auto add = [&]<class Stored>(const char* path, const char* axis, std::vector<Stored> values) {
    report.datasets.push_back({path, "1", {{axis, values.size()}}, std::move(values)});
  };
  add("/sample/vertex", "node", std::vector<std::int32_t>(batch.vertex.begin(), batch.vertex.end()));
  add("/sample/within", "hops", std::vector<std::int32_t>(batch.within.begin(), batch.within.end()));
  add("/sample/indptr", "row_start",
      std::vector<std::int64_t>(batch.edge_start.begin(), batch.edge_start.end()));
  add("/sample/indices", "entry", std::move(sources));
  add("/sample/data", "entry", std::move(weights));
}

}  // namespace

void report_model(const Plan& plan, const Machine& machine, std::span<const Rows> windows, Report& report) {
  const Model& model = *plan.model;
  const std::int64_t multiply_adds = dense_multiply_adds(plan, windows);
  report.lines.push_back(
      {"Model", fmt::format("a forward pass in {}, accumulated in {}, with {} dense multiply-adds",
                            name_of(plan.dtype()), name_of(plan.sum_type()), with_commas(multiply_adds))});
  for (int index = 0; index < model.depth(); ++index) {
    report.lines.push_back({"", fmt::format("{}: {}", index + 1, describe_layer(plan, index))});
    if (model.layers[index].order != Order::Auto) continue;
    report.choose(fmt::format("kernel.layers.{}.order", index),
                  plan.orders[index] == Order::AggregateFirst ? "aggregate_first" : "transform_first");
  }
  report.add("model.multiply_adds", multiply_adds, "",
             "Those of the dense transforms, as they are scheduled.");
  report.add("model.weights_hash", hash_of_weights(model), "", "A fingerprint of the weights and biases.");

  const double rate = multiply_adds_a_cycle(model, machine) * static_cast<double>(machine.mesh.size());
  report.bounds.push_back({"compute", "the transforms, shared evenly",
                           static_cast<std::int64_t>(static_cast<double>(multiply_adds) / rate)});
}

void report_sample(const Batch& batch, bool store, Report& report) {
  std::vector<std::string> counts;
  for (const std::uint32_t nodes : batch.within) counts.push_back(with_commas(nodes));
  const auto padding = std::ranges::count(batch.vertex, Batch::kPadding);
  report.lines.push_back(
      {"Sample", fmt::format("{} with {} edges; rows by hop from the seeds: {}{}",
                             batch.is_forest ? "padded trees" : "deduplicated blocks",
                             with_commas(std::ssize(batch.edges)), join(counts, " to "),
                             batch.is_forest ? ", " + with_commas(padding) + " of them padding" : "")});
  report.add("sampling.rows", std::ssize(batch.vertex), "rows", "The nodes of the sample.");
  report.add("sampling.padding_rows", std::int64_t{padding}, "rows", "Those that are padding.");
  report.add("sampling.edges", std::ssize(batch.edges), "edges", "The edges that were drawn.");
  if (store) store_sample(batch, report);
}

void report_layout(const ForwardPass& pass, const Placement& placement, const std::string& strategy,
                   Mesh mesh, Report& report) {
  std::vector<std::int64_t> entries;
  for (std::size_t pe = 0; pe < mesh.size(); ++pe) entries.push_back(pass.entries_at(mesh.coord(pe)));
  const std::int64_t most = std::ranges::max(entries);
  report.lines.push_back(
      {"Placement", fmt::format("{} on the rows: the fullest PE has {} entries in all layers",
                                placement.pe.empty() ? "whole trees" : strategy, with_commas(most))});
  report.add("placement.most_entries", most, "entries",
             "Those of the fullest PE, in all layers of the first window.");
  report.datasets.push_back(
      {"/pe/entries",
       "entries",
       {{"y", static_cast<std::size_t>(mesh.height)}, {"x", static_cast<std::size_t>(mesh.width)}},
       std::move(entries)});
  if (placement.pe.empty()) return;
  std::vector<std::int32_t> positions;
  for (const std::uint32_t row : placement.pe)
    positions.insert(positions.end(), {0, static_cast<std::int32_t>(row)});
  report.datasets.push_back({"/placement/vertex_pe",
                             "PEs",
                             {{"vertex", placement.pe.size()}, {"axis", 2, {"x", "y"}}},
                             std::move(positions)});
}

void report_left_out(bool from_host, bool is_sampled, Report& report) {
  if (!from_host) {
    report.left_out.push_back(fmt::format("loading the {}, x and the weights, and reading y back",
                                          is_sampled ? "sample" : "graph"));
  } else if (is_sampled) {
    report.left_out.emplace_back("loading the weights, which stay for all batches");
  }
  if (is_sampled) report.left_out.emplace_back("the host's work to draw the sample and lay it out");
}

std::int64_t host_bytes(const Program& program, const Batch& batch, bool numerics) {
  constexpr std::int64_t kProcessBytes = 30'000'000;
  constexpr std::int64_t kBytesAPe = 2500;
  constexpr std::int64_t kBytesAnArray = 120;
  constexpr std::int64_t kBytesAnEdge = 80;
  const PeImage& fullest = program.image(program.fullest_pe());
  const std::int64_t each =
      kBytesAPe + kBytesAnArray * std::ssize(fullest.arrays) + (numerics ? fullest.sram_bytes : 0);
  return kProcessBytes + each * static_cast<std::int64_t>(program.mesh().size()) +
         kBytesAnEdge * std::ssize(batch.edges);
}

void report_steps(const Plan& plan, const std::vector<std::int64_t>& step_cycles, Report& report) {
  Axis steps{"step", plan.steps.size()};
  for (int layer = 0; layer < plan.model->depth(); ++layer) {
    std::vector<std::string> parts;
    std::int64_t in_layer = 0;
    for (std::size_t index = 0; index < plan.steps.size(); ++index) {
      const Step& step = plan.steps[index];
      if (step.layer != layer) continue;
      const std::int64_t cycles = step_cycles[index];
      in_layer += cycles;
      parts.push_back(fmt::format("{} to {}", with_commas(cycles), step.name()));
      steps.labels.push_back(fmt::format("layer {} {}", layer + 1, step.name()));
      report.add(fmt::format("layer{}.{}_cycles", layer + 1, step.name()), cycles, "cycles",
                 "Until the last PE has finished this step.");
    }
    report.lines.push_back({fmt::format("Layer {}", layer + 1),
                            fmt::format("{} cycles: {}", with_commas(in_layer), join(parts))});
    report.add(fmt::format("layer{}.cycles", layer + 1), in_layer, "cycles",
               "The sum of this layer's steps.");
  }
  report.datasets.push_back({"/layers/cycles", "cycles", {steps}, step_cycles});
}

void report_rate(std::uint32_t seeds, double seconds, Report& report) {
  const double rate = seeds / seconds;
  report.lines.push_back(
      {"Samples",
       fmt::format("{} a second, forward only and one batch at a time. This is not a training rate",
                   with_commas(std::llround(rate)))});
  report.add("samples_per_second", rate, "1/s", "The batch over the seconds of one forward pass.");
}

void store_values(const Model& model, std::vector<float> y, bool is_sampled, Report& report) {
  const auto axis = [](std::string name, int size) {
    return Axis{std::move(name), static_cast<std::size_t>(size)};
  };
  const auto add = [&](const std::string& name, std::vector<Axis> axes, std::vector<float> values) {
    report.datasets.push_back({"/values/" + name, "1", std::move(axes), std::move(values)});
  };
  Axis in = axis("feature", model.work.features);
  add("input/x", {{"vertex", model.work.graph.vertices}, in}, all_of_x(model.work));
  for (int index = 0; index < model.depth(); ++index) {
    const Layer& layer = model.layers[index];
    const std::string name = fmt::format("layer{}_", index + 1);
    const Axis out = axis(name + "out", layer.out);
    add("input/" + name + "weight", {out, in}, layer.weights[kNeighborWeight]);
    if (layer.type == LayerType::Sage)
      add("input/" + name + "self_weight", {out, in}, layer.weights[kSelfWeight]);
    add("input/" + name + "bias", {out}, layer.bias);
    in = out;
  }
  const Axis rows{is_sampled ? "seed" : "vertex", y.size() / in.size};
  add("output/y", {rows, {"feature", in.size}}, std::move(y));
}

}  // namespace wsesim::layers
