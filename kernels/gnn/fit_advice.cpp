#include "kernels/gnn/fit_advice.hpp"

#include "sim/core/error.hpp"

namespace wsesim {

// Tries random placement on this mesh, and the mapping's defaults on ever larger ones. A strategy that
// follows the ids may need a far larger mesh than random does, so that one is looked for too.
std::string what_would_fit(const MappingKeys& mapping, const Aggregation& work, EdgeLoop loop,
                           const PlacementConfig& placing, Machine machine) {
  const auto fits = [&](Mesh mesh, const std::string& strategy, const Mapping& trial) {
    machine.mesh = mesh;
    Program program(machine);
    Report unused;
    try {
      const std::unique_ptr<Layout> layout = trial.build(work, loop, {.strategy = strategy}, program, unused);
      program.check_sram();
      return true;
    } catch (const FitError&) {
      return false;
    }
  };
  const auto mesh_advice = [&, given = machine.mesh](const std::string& strategy) -> std::string {
    for (Mesh mesh = given;; mesh = {std::min(2 * mesh.width, machine.wafer.width),
                                     std::min(2 * mesh.height, machine.wafer.height)}) {
      if (fits(mesh, strategy, *mapping.with_defaults())) {
        return fmt::format(
            "So would machine.mesh: [{}, {}], with {} placement and the mapping's keys at their defaults",
            mesh.width, mesh.height, strategy);
      }
      if (mesh == machine.wafer)
        return fmt::format("With this mapping and {} placement, not even the whole wafer holds it", strategy);
    }
  };
  const std::string advice = fits(machine.mesh, "random", mapping.chosen())
                                 ? "So would placement.strategy: random"
                                 : mesh_advice("random");
  const std::string& strategy = placing.strategy;
  return strategy == "contiguous" || strategy == "cyclic" ? advice + ". " + mesh_advice(strategy) : advice;
}

}  // namespace wsesim
