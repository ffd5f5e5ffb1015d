// The sim_stats.json that the Cerebras SDK simulator writes, in any of its three known schemas.
#pragma once

#include <cstdint>
#include <string>

namespace wsesim::validation {

struct SimStats {
  std::int64_t cycles = 0;  // Its cycle_count, as it stands.
  std::string warning;      // What that count includes.
};

SimStats read_sim_stats(const std::string& path);

}  // namespace wsesim::validation
