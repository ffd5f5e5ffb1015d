// What a host script's commands would cost on the host link. These are prices from the machine's description:
// the link is not simulated, and its time never overlaps the mesh's.
#pragma once

#include "kernels/csl/runtime/transfer.hpp"
#include "kernels/host_link/host_copy.hpp"
#include "sim/run/host.hpp"

namespace wsesim::csl {

class LinkAccount {
 public:
  LinkAccount(Machine machine, std::optional<std::int64_t> channels);

  void add(Way way, const Transfer& transfer);
  void add_launch() { has_unsent_commands_ = true; }
  // The host waits. The commands since it last did so are one transaction.
  void end_transaction();

  // Charges the ledger if the run's data is on the host, and otherwise says what is left out.
  void settle(Host& host) const;

 private:
  struct Traffic {
    std::int64_t words = 0;
    double cycles = 0;
  };

  Machine machine_;
  int channels_;
  std::array<Traffic, 2> traffic_;  // By way.
  std::int64_t transactions_ = 0;
  bool has_unsent_commands_ = false;
};

}  // namespace wsesim::csl
