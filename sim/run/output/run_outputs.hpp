// The files of a run as a whole. A timeline and a waveform are apart: a program that fails writes them too.
#pragma once

#include "sim/run/run.hpp"

namespace wsesim {

// Refuses an output that could not be written, so that a long run does not end by finding that out.
void check_outputs(const RunConfig& config);

// For a run that has succeeded: writes its HDF5 file and its report's files, as far as its config names them.
void write_outputs(const Run& run);

}  // namespace wsesim
