#include <sstream>

#include "gpu_runs.hpp"
#include "sim/core/error.hpp"
#include "tests/support/errors.hpp"
#include "validation/gpu/card.hpp"
#include "validation/gpu/workload/model_plan.hpp"
#include "validation/gpu/workload/workload_file.hpp"

namespace wsesim::testing {
namespace {

using gpu::Order;

const gpu::Extent kWhole{.nodes = {1000, 1000, 1000}, .entries = {5000, 5000}, .popular_sources = 1000};
const gpu::Extent kBlocks{
    .nodes = {9000, 900, 100}, .entries = {9500, 1000}, .popular_sources = 9000, .is_sampled = true};

gpu::ModelWork model(const std::string& layers, gpu::Pass pass = gpu::Pass::Forward) {
  gpu::ModelWork work = gpu::parse_layers(layers);
  work.pass = pass;
  return work;
}

double flops_of(const gpu::ModelWork& work, const gpu::Extent& extent) {
  double flops = 0;
  for (const gpu::Demand& part : gpu::demand_of(work, extent).parts) flops += part.flops;
  return flops;
}

gpu::Export exported_with(const std::string& kernel, const std::vector<std::string>& changes) {
  Setting config = gpu_config(kernel);
  for (const std::string& change : changes) apply_override(config, change);
  return exported(config);
}

const std::string kGcn = "kernel.layers=[{type: gcn, out: 4}, {type: gcn, out: 3}]";
const std::string kSampling = "kernel.sampling={fanouts: [3, 2], batch: 10}";

TEST_CASE("a model's one word reads back as it was written, and anything else is refused") {
  for (const char* text : {"1433-sage16-sage7", "1433@0.0127-gat8x4-gin9-gcn7"})
    CHECK(gpu::layers_text(gpu::parse_layers(text)) == text);
  CHECK(gpu::parse_layers("8-gat8x4-gcn7").width_into(1) == 32);
  for (const char* text :
       {"", "16", "16-", "16-sage", "16-sage0", "16-mlp4", "16-sage4x2", "16@2-gcn4", "16-gcn4 "})
    CHECK_THROWS_AS(gpu::parse_layers(text), std::invalid_argument);
}

TEST_CASE(
    "a GPU aggregates on a layer's narrower side, but first in a block whose inputs outnumber its outputs") {
  const auto best = [](const std::string& layers, const gpu::Extent& extent, int layer) {
    return gpu::orders_to_try(model(layers), extent)[layer].front();
  };
  CHECK(best("16-gcn512-gcn8", kWhole, 0) == Order::AggregateFirst);
  CHECK(best("16-gcn512-gcn8", kWhole, 1) == Order::TransformFirst);
  CHECK(best("512-sage256-sage8", kBlocks, 0) == Order::AggregateFirst);
  CHECK(best("1433@0.01-gcn16-gcn8", kWhole, 0) == Order::SparseFirst);
}

TEST_CASE(
    "training has each product three times, but those of the first layer twice, since x needs no gradient") {
  const double first = 2.0 * 1000 * (2 * 16) * 64;
  const double second = 2.0 * 1000 * 64 * (2 * 8);
  CHECK(flops_of(model("16-sage64-sage8"), kWhole) == first + second);
  CHECK(flops_of(model("16-sage64-sage8", gpu::Pass::Adam), kWhole) == 2 * first + 3 * second);
}

TEST_CASE(
    "in every order, each product of a plan has factors that fit, and each view lies within its store") {
  for (const char* layers : {"10@0.5-sage12-sage3", "10@0.5-gcn5-gin21"}) {
    for (const Order first : {Order::AggregateFirst, Order::TransformFirst, Order::SparseFirst}) {
      for (const Order second : {Order::AggregateFirst, Order::TransformFirst}) {
        const gpu::ModelPlan plan = gpu::plan_model(model(layers, gpu::Pass::Sgd), kBlocks, {first, second});
        for (const gpu::Step& step : plan.steps) {
          for (const gpu::View& view : {step.out, step.a, step.b, step.bias}) {
            const auto store = view.store == gpu::Store::MatrixGradients ? gpu::Store::Matrices : view.store;
            CHECK(view.offset + (view.rows - 1) * view.pitch + view.columns <= plan.size_of(store));
          }
          if (step.kind != gpu::Step::Dense) continue;
          const auto shape = [](const gpu::View& view, bool transposed) {
            const std::int64_t columns = view.columns;
            return transposed ? std::pair(columns, view.rows) : std::pair(view.rows, columns);
          };
          const auto [rows, inner] = shape(step.a, step.transpose_first);
          CHECK(rows == step.out.rows);
          CHECK(shape(step.b, step.transpose_second) == std::pair(inner, std::int64_t{step.out.columns}));
        }
      }
    }
  }
}

TEST_CASE("a large model's time is at least that of its products at the card's published rate") {
  const gpu::Extent extent{.nodes = {1e5, 1e5, 1e5}, .entries = {1e5, 1e5}, .popular_sources = 1e5};
  for (const auto& [dtype, peak] : {std::pair{"f32", 67e12}, {"f16", 989e12}}) {
    gpu::ModelWork work = model("4096-gcn4096-gcn4096");
    work.dtype = dtype;
    const double least = flops_of(work, extent) / peak;
    for (const std::string& name : gpu::card_names()) {
      const double seconds = gpu::load_card(name).model.seconds(gpu::demand_of(work, extent));
      CHECK(seconds > least);
      CHECK(seconds < 2.5 * least);
    }
  }
}

TEST_CASE(
    "a model's hash follows its layers and its sample, and not the wafer's order or where its loops came "
    "from") {
  const std::string hash = exported(kModel).hash;
  CHECK(exported_with(kModel, {"kernel.layers=[{out: 4, order: transform_first}, {out: 3}]"}).hash == hash);
  for (const std::string& change : std::vector<std::string>{
           "kernel.layers=[{out: 4}, {out: 5}]", "kernel.aggregate=sum", "kernel.dtype=f16", kGcn, kSampling})
    CHECK(exported_with(kModel, {change}).hash != hash);
  CHECK(exported_with(kModel, {kSampling, "kernel.sampling.seed=9"}).hash !=
        exported_with(kModel, {kSampling}).hash);
  CHECK(exported_with(kModel, {kGcn, "kernel.graph.self_loops=gcn"}).hash ==
        exported_with(kModel, {kGcn}).hash);
  check_error<InputError>([] { exported_with(kModel, {kGcn, "kernel.graph.self_loops=keep"}); },
                          {"self_loops: auto"});
}

TEST_CASE("a model comes back from its file with its layers and its sample") {
  for (const char* form : {"blocks", "padded"}) {
    std::istringstream in(
        exported_with(kModel, {kSampling, std::string("kernel.sampling.form=") + form}).text);
    const gpu::Workload back = gpu::read_workload(in);
    REQUIRE(back.model);
    CHECK(gpu::layers_text(*back.model) == "8-sage4-sage3");
    CHECK(back.sample.within.front() == 10);
    CHECK((back.graph.vertices == 10 + 30 + 60) == (form[0] == 'p'));
    CHECK(std::ranges::max(back.sample.vertex) < 100);
  }
  std::istringstream in(exported_with(kModel, {kGcn}).text);
  CHECK_FALSE(gpu::read_workload(in).model->layers.back().relu);
}

TEST_CASE("a model's row in a table gives the demand that its run has") {
  const std::string header =
      "hash,seconds,layers,aggregate,precision,pass,batch,nodes,entries,popular_sources\n";
  const auto row = [&](const std::string& cells) {
    return gpu::parse_timings(header + "00000000000000ab,1," + cells + "\n", "t.csv").at(0);
  };
  const gpu::Model card = gpu::load_card("h200").model;
  CHECK(card.seconds(*row("64-gat8x2-sage3,mean,f32,adam,100,9000 900 100,9500 1000,9000").demand) ==
        card.seconds(gpu::demand_of(model("64-gat8x2-sage3", gpu::Pass::Adam), kBlocks)));
  check_error<InputError>([&] { row("64-sage3,mean,f32,adam,,9 9 9,5,9"); }, {"t.csv:2: nodes", "2 numbers"});
  check_error<InputError>([&] { row("64-mlp3,mean,f32,adam,,9 9,5,9"); }, {"t.csv:2: layers"});
}

}  // namespace
}  // namespace wsesim::testing
