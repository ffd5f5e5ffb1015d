// The steps of a run as a command takes them: with its progress and warnings on standard error.
#pragma once

#include <string>
#include <vector>

#include "sim/run/run.hpp"

namespace wsesim {

// Makes `path`, the value of -o, the config's output.file, unless it is empty.
void set_output_file(Setting& config, const std::string& path);

void load_with_progress(Run& run);

// Checks its outputs, loads it and simulates it.
void simulate_with_progress(Run& run);

// Prints its figures, with `more`, or else its summary. Then, if it is verified, writes its files.
void print_and_write(const Run& run, bool as_json, const std::vector<Figure>& more = {});

}  // namespace wsesim
