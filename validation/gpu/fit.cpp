#include "validation/gpu/fit.hpp"

#include <algorithm>
#include <cmath>

#include "sim/core/error.hpp"

namespace wsesim::gpu {
namespace {

std::vector<Measurement> timings_in(const Card& card, Split split) {
  std::vector<Measurement> rows = card.timings;
  std::erase_if(rows, [&](const Measurement& row) {
    return !row.demand || card.holds_out(row) != (split == Split::HeldOut);
  });
  return rows;
}

double loss(const Model& model, const std::vector<Measurement>& rows) {
  double sum = 0;
  for (const Measurement& row : rows) sum += std::pow(std::log(model.seconds(*row.demand) / row.seconds), 2);
  return sum;
}

// A compass search on the logarithms: scale one constant at a time, by ever smaller factors.
void search(Model& model, const std::vector<Constant>& constants, const std::vector<Measurement>& rows) {
  constexpr int kHalvings = 9;
  constexpr double kWorthwhile = 1 - 1e-6;
  for (const Constant& constant : constants) model.*constant.value = Model().*constant.value;
  double least = loss(model, rows);
  const auto improves = [&](const Constant& constant, double factor) {
    Model trial = model;
    trial.*constant.value =
        std::clamp(model.*constant.value * factor, constant.range.least, constant.range.most);
    const double found = loss(trial, rows);
    if (found >= least * kWorthwhile) return false;
    model = trial;
    least = found;
    return true;
  };
  for (int halving = 1; halving <= kHalvings; ++halving) {
    const double factor = std::exp2(std::exp2(-halving));
    for (bool moved = true; moved;) {
      moved = false;
      for (const Constant& constant : constants)
        moved |= improves(constant, factor) || improves(constant, 1 / factor);
    }
  }
  for (const Constant& constant : constants)
    model.*constant.value = std::stod(fmt::format("{:.3g}", model.*constant.value));
}

}  // namespace

Errors errors_of(const Card& card, DemandKind kind, Split split) {
  std::vector<double> errors;
  for (const Measurement& row : timings_in(card, split)) {
    if (row.demand->kind == kind)
      errors.push_back(std::abs(card.model.seconds(*row.demand) / row.seconds - 1));
  }
  if (errors.empty()) return {};
  std::ranges::sort(errors);
  return {std::ssize(errors), (errors[errors.size() / 2] + errors[(errors.size() - 1) / 2]) / 2,
          errors.back()};
}

Model fitted_model(const Card& card) {
  const std::vector<Measurement> rows = timings_in(card, Split::Fit);
  if (rows.empty()) {
    throw InputError("{} has no timings to fit: none from the CUDA program, or all of them held out",
                     card.device);
  }
  Model model = card.model;
  for (const DemandKind kind :
       {DemandKind::Aggregation, DemandKind::Stencil, DemandKind::Reduction, DemandKind::Forward}) {
    std::vector<Measurement> own = rows;
    std::erase_if(
        own, [&](const Measurement& row) { return std::min(row.demand->kind, DemandKind::Forward) != kind; });
    std::vector<Constant> constants(model_constants().begin(), model_constants().end());
    std::erase_if(constants, [&](const Constant& constant) { return constant.fitted_to != kind; });
    if (!own.empty()) search(model, constants, own);
  }
  return model;
}

}  // namespace wsesim::gpu
