// Times a model's pass: finds the fastest order for each layer, checks the result, and measures.
#include <cmath>

#include "validation/gpu/cuda/baselines.cuh"
#include "validation/gpu/cuda/model_program.cuh"
#include "validation/gpu/cuda/model_reference.cuh"

namespace wsesim::gpu {
namespace {

// With inputs of 11 bits, about one ReLU in a thousand falls on the other side of 0 than in the reference.
// That alone moves a gradient by a few percent.
struct Tolerance {
  double output;
  double gradient;
};
constexpr Tolerance kFullPrecision{1e-4, 0.01};
constexpr Tolerance kElevenBits{5e-3, 0.15};

void require_within(double error, double tolerance, const std::string& what) {
  if (error <= tolerance) return;
  throw std::runtime_error(what + " differs from the reference, by " + std::to_string(error) +
                           " of its size");
}

// Adam's first step is the learning rate, in the direction of the gradient.
void check_update(const ModelInputs& inputs, const std::vector<ParameterValues>& gradients,
                  const std::vector<ParameterValues>& updated) {
  for (int layer = 0; layer < inputs.work.depth(); ++layer) {
    for (int which = 0; which < ParameterValues::kCount; ++which) {
      const std::vector<double>& before = inputs.parameters[layer].of[which];
      for (std::size_t k = 0; k < before.size(); ++k) {
        const double gradient = gradients[layer].of[which][k];
        const double step = kLearningRate * gradient /
                            (inputs.work.pass == Pass::Adam ? std::abs(gradient) + kAdamEpsilon : 1);
        const double error = std::abs(before[k] - step - updated[layer].of[which][k]);
        if (!(error <= 0.01 * std::abs(step) + 0x1p-23 * std::abs(before[k])))
          throw std::runtime_error("the optimiser's step differs from the reference");
      }
    }
  }
}

std::string variant_of(const std::vector<Order>& orders, std::size_t steps) {
  constexpr std::array kNames{"aggregate_first ", "transform_first ", "sparse_first "};
  std::string text;
  for (const Order order : orders) text += kNames[static_cast<int>(order)];
  return text + "steps=" + std::to_string(steps);
}

template <class T>
TimedModel time_in(Arithmetic arithmetic, const ModelInputs& inputs, const ModelReference& reference) {
  const std::vector<std::vector<Order>> choices = orders_to_try(inputs.work, inputs.extent);
  std::vector<Order> best;
  for (const std::vector<Order>& orders : choices) best.push_back(orders.front());
  auto program = std::make_unique<ModelProgram<T>>(inputs, best, arithmetic);
  double least = trial(program->pass());
  for (std::size_t layer = 0; layer < choices.size(); ++layer) {
    for (const Order order : std::span(choices[layer]).subspan(1)) {
      std::vector<Order> orders = best;
      orders[layer] = order;
      auto other = std::make_unique<ModelProgram<T>>(inputs, orders, arithmetic);
      const double seconds = trial(other->pass());
      if (seconds >= least) continue;
      least = seconds;
      best = orders;
      program = std::move(other);
    }
  }

  TimedModel timed{{measure(program->pass()), variant_of(best, program->step_count())}};
  const Tolerance tolerance = arithmetic == Arithmetic::F32 ? kFullPrecision : kElevenBits;
  program->reset();
  run_once(program->all_but_update());
  timed.output_error = reference.output_error(program->outputs());
  require_within(timed.output_error, tolerance.output, "the output (" + timed.variant + ")");
  if (inputs.work.pass == Pass::Forward) return timed;
  require_within(std::abs(program->loss() / reference.loss() - 1), tolerance.output, "the loss");
  const std::vector<ParameterValues> gradients = program->gradients();
  timed.gradient_error = reference.gradient_error(gradients);
  require_within(*timed.gradient_error, tolerance.gradient, "a gradient (" + timed.variant + ")");
  run_once(program->update_alone());
  check_update(inputs, gradients, program->parameters());
  return timed;
}

}  // namespace

// The reference depends on neither the type nor the optimiser, so the last one is kept for the next model.
struct ModelTimer::Shared {
  ModelGraphs graphs;
  std::string reference_key;
  std::optional<ModelReference> reference;
};

ModelTimer::ModelTimer(const Graph& graph, const Sample& sample) : shared_(new Shared{{graph, sample}}) {}
ModelTimer::~ModelTimer() = default;

TimedModel ModelTimer::time(const ModelWork& work, const Extent& extent) {
  if (const std::string reason = why_not_timed(work); !reason.empty()) throw std::runtime_error(reason);
  const ModelInputs inputs(shared_->graphs, work, extent);
  ModelWork alike = work;
  alike.dtype = "";
  alike.pass = std::min(work.pass, Pass::Sgd);
  if (const std::string key = hash_of({}, {}, alike) + layers_text(work); key != shared_->reference_key) {
    shared_->reference = ModelReference(inputs);
    shared_->reference_key = key;
  }
  if (work.dtype == "f16") return time_in<__half>(Arithmetic::F16, inputs, *shared_->reference);
  TimedModel timed = time_in<float>(Arithmetic::F32, inputs, *shared_->reference);
  timed.tf32_seconds = time_in<float>(Arithmetic::Tf32, inputs, *shared_->reference).timing.seconds;
  return timed;
}

}  // namespace wsesim::gpu
