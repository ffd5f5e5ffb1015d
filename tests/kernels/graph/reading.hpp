// Reads a graph file that is given by its name and bytes.
#pragma once

#include "sim/core/error.hpp"
#include "tests/kernels/graph/samples.hpp"
#include "tests/support/errors.hpp"
#include "tests/support/scratch_folder.hpp"

namespace wsesim::testing {

inline GraphFile read(const std::string& name, const std::string& bytes) {
  return read_graph_file(ScratchFolder().write(name, bytes));
}

inline std::string entries(const std::string& name, const std::string& bytes) {
  return entries_text(read(name, bytes));
}

inline void refused(const std::string& name, const std::string& bytes,
                    std::initializer_list<std::string> parts) {
  CAPTURE(bytes);
  check_error<InputError>([&] { read(name, bytes); }, parts);
}

}  // namespace wsesim::testing
