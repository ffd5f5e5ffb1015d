// A GPU: its description, the constants of its model and what has been measured on it.
#pragma once

#include "sim/core/parameters.hpp"
#include "validation/gpu/model.hpp"
#include "validation/gpu/timings.hpp"

namespace wsesim::gpu {

struct Card {
  std::string device;
  Model model;
  std::string timings_file;
  std::vector<std::string> held_out;
  std::vector<Measurement> timings;

  void declare(Parameters& p);
  bool holds_out(const Measurement& timing) const;
};

std::vector<std::string> card_names();
// What `name` refers to: a card that ships, by its plain name, or else a file, by its absolute path.
std::string resolve_card(const Setting& name);
Card load_card(const std::string& resolved);

}  // namespace wsesim::gpu
