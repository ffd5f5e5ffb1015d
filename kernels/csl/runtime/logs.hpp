// What the PEs record with <simprint> and <debug>.
#pragma once

#include "kernels/csl/compiled.hpp"
#include "kernels/csl/runtime/message.hpp"
#include "sim/simulation.hpp"

namespace wsesim::csl {

class Logs {
 public:
  explicit Logs(const Compiled& compiled);

  // Takes the new records, and gives the lines that they complete, in order of time.
  std::string collect(Simulation& mesh);
  // Four fields for each traced value: its PE's number, its key, its Python type, and its text.
  const Message& traces() const { return traces_; }

 private:
  struct Recorder {
    Coord pe;
    std::string line;
    std::string trace_key;
  };

  const Compiled& compiled_;
  std::vector<Recorder> recorders_;
  Message traces_;
};

}  // namespace wsesim::csl
