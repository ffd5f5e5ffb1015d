// Makes an image of one PE's code: optimises it, drops the globals that it does not use, places the others,
// and lowers it.
#pragma once

#include "kernels/csl/comptime/workspace.hpp"
#include "kernels/csl/link/lower.hpp"

namespace wsesim::csl {

// `pe` is one that runs it, for the error if it does not fit.
std::unique_ptr<Image> link(PeCode code, Coord pe, Workspace& workspace, Executable& executable,
                            LineNumbers& lines);

}  // namespace wsesim::csl
