#include "kernels/gnn/mappings/bands/plan.hpp"

namespace wsesim::layers {

const char* Step::name() const {
  constexpr std::array kNames{"reshuffle", "aggregate", "transform", "activate"};
  return kNames[static_cast<int>(kind)];
}

int Plan::columns() const {
  int most = 0;
  for (const Tensor& tensor : tensors) most = std::max(most, tensor.bands.columns());
  return most;
}

int Plan::weight_stride(const Step& step) const {
  const int granule = 8 / bytes_of(dtype());
  return divide_up(output(step).bands.padded_features(), granule) * granule;
}

}  // namespace wsesim::layers
