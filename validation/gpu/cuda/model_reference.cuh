// The reference that judges a model: its forward pass in f64, written as plainly as it is defined. It has no
// backward pass. Gradients are held against finite differences of its loss, so the two share no derivation.
#pragma once

#include "validation/gpu/cuda/model_inputs.cuh"

namespace wsesim::gpu {

class ModelReference {
 public:
  explicit ModelReference(const ModelInputs& inputs);

  double loss() const { return loss_; }
  // The norm of the difference from its own outputs, over their norm.
  double output_error(const std::vector<double>& y) const;
  // The same for the worst of the parameters' gradients, as estimated along random directions.
  double gradient_error(const std::vector<ParameterValues>& gradients) const;

 private:
  // How fast the loss rises along a direction in one parameter.
  struct Slope {
    int layer;
    int which;
    Random direction;
    double value;
  };

  std::vector<double> y_;
  double loss_ = 0;
  std::vector<Slope> slopes_;
};

}  // namespace wsesim::gpu
