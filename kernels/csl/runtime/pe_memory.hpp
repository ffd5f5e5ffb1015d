// The host's way into the memory of a paused program, by the names of its variables.
#pragma once

#include "kernels/csl/compiled.hpp"
#include "kernels/csl/runtime/message.hpp"
#include "kernels/csl/runtime/transfer.hpp"
#include "sim/simulation.hpp"

namespace wsesim::csl {

class PeMemory {
 public:
  struct Copied {
    std::string data;
    std::string warning;  // If the copy ran past its variable, as some of the vendor's examples do.
  };

  PeMemory(const Compiled& compiled, Simulation& mesh) : compiled_(compiled), mesh_(mesh) {}

  // `name` is exported. If it is a pointer, the copy is of what it points to now.
  void copy_in(const std::string& name, const Transfer& transfer, std::string_view data);
  Copied copy_out(const std::string& name, const Transfer& transfer);

  // `name` is a global, exported or not.
  std::string read_symbol(Coord pe, const std::string& name);
  void write_symbol(const std::string& name, const Transfer& transfer, std::string_view data);

  // The bytes of all PEs' variables.
  std::int64_t dump_bytes() const;
  // The number of each PE's table, as 32-bit integers; their variables' bytes, one PE after another; and then
  // each table, as lines of a name, an address and a size.
  Message dump();

 private:
  struct Place {
    int address = 0;
    std::size_t room = 0;  // In bytes.
  };

  std::vector<Place> places_of(const std::string& name, const Transfer& transfer);
  void write(const std::string& name, const std::vector<Place>& places, const Transfer& transfer,
             std::string_view data);
  const Symbol& symbol_of(Coord pe, const std::string& name) const;
  std::string read(Coord pe, int address, std::size_t bytes);

  const Compiled& compiled_;
  Simulation& mesh_;
};

}  // namespace wsesim::csl
