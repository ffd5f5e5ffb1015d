// Fits a card's model to its timings, and says how far the model is from them.
#pragma once

#include "validation/gpu/card.hpp"

namespace wsesim::gpu {

enum class Split { Fit, HeldOut };

// Of |model / measured - 1|.
struct Errors {
  std::int64_t count = 0;
  double median = 0;
  double worst = 0;
};

Errors errors_of(const Card& card, DemandKind kind, Split split);

// The constants, to 3 digits, that best explain the timings which are not held out. It starts from the
// defaults, so the card's present constants play no part. Those of a kind with no timings stay as they are.
Model fitted_model(const Card& card);

}  // namespace wsesim::gpu
