#include "validation/sim_stats.hpp"

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"
#include "sim/run/config/yaml.hpp"

namespace wsesim::validation {
namespace {

std::int64_t count_in(const Setting& value, std::int64_t least) {
  try {
    if (value.as_integer() < least) throw InputError("must be at least {}", least);
    return value.as_integer();
  } catch (const InputError& error) {
    throw InputError("{}: {}: {}", value.origin, value.key, error.what());
  }
}

}  // namespace

SimStats read_sim_stats(const std::string& path) {
  const Setting file = load_yaml(path);  // JSON is YAML.
  const Setting* count = file.find("cycle_count");
  if (count == nullptr)
    throw InputError("{}: it has no cycle_count, so it is not the SDK's sim_stats.json", path);
  const Setting* idle = file.find("idle_ce_cycles");
  const std::string tail =
      idle == nullptr ? "" : fmt::format(" ({} cycles here)", with_commas(count_in(*idle, 0)));
  return {count_in(*count, 1),
          fmt::format(
              "the cycle_count of {} is not kernel time. It includes host transfers and an idle tail{} that "
              "varies with the host's load. Prefer timestamps taken on the PEs",
              path, tail)};
}

}  // namespace wsesim::validation
