// Makes every run state the validated error of its schedule, or that there is none.
#pragma once

#include <memory>

#include "sim/run/registry.hpp"

namespace wsesim::validation {

// Report::schedule names a table ("cora_window"), or one variant of it ("stencil2d_tiled (general)").
void state_accuracy(const std::string& preset, const Machine& machine, const Ledger& ledger, Report& report);

std::unique_ptr<Extension> make_accuracy_extension();

}  // namespace wsesim::validation
