// Evaluates the expressions as written, in f64, for a strip of cells. Beside each value goes a bound on how
// far from it the PEs' result can be, in whatever order they add and however they multiply out the constants.
//
// Every operand is charged at once for all the roundings on its way to a result. The bounds then follow the
// arithmetic by the usual rules, so that of a sum grows with its number of terms and their magnitudes. The
// result of a function is charged afresh. A comparison that rounding could turn is uncertain by 1, and so is
// the choice that it makes.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "kernels/stencil/language/workload.hpp"

namespace wsesim::stencil {

// Values, and the bounds on their errors.
struct Estimates {
  std::vector<double> values;
  std::vector<double> errors;

  void resize(std::size_t size) {
    values.resize(size);
    errors.resize(size);
  }
};

struct Rounding {
  Rounding(const Nodes& nodes, Precision precision);
  double charge(double value) const { return relative * std::abs(value) + absolute; }

  double relative;
  double absolute;  // For underflow.
};

class Evaluator {
 public:
  static constexpr int kStrip = 256;

  // The stage and the scalars must outlive it.
  Evaluator(const Stage& stage, Precision precision, const Estimates& scalars);

  // The fields share one layout, in which a step along each axis is `strides` cells. Their errors must
  // include the charge for rounding.
  void evaluate(const std::vector<Estimates>& fields, Triple strides, std::ptrdiff_t first, int count);
  void copy_result(int node, int count, double* values, double* errors) const;

  // A strip that is yet to be scaled, so that multiplying by a number takes no pass of its own.
  struct View {
    const double* values = nullptr;
    const double* errors = nullptr;
    double scale = 1;
    double error_scale = 1;
  };

 private:
  View scaled(View view, double by) const;
  View combine(const Node& node, Estimates& into, int count) const;
  View apply_function(const Node& node, Estimates& into, int count) const;
  double real_error(int node, int cell) const;

  const Nodes& nodes_;
  Precision precision_;
  const Estimates& scalars_;
  Rounding rounding_;
  Estimates ones_;
  std::vector<View> views_;
  std::vector<int> strip_of_;  // A node takes over that of its left operand, if it is the only user.
  std::vector<Estimates> strips_;
};

}  // namespace wsesim::stencil
