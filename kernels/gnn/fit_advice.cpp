#include "kernels/gnn/fit_advice.hpp"

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

// The effort of building a program is counted in vertices and entries, so that advice never depends on a
// clock.
constexpr std::int64_t kEffortOfPe = 10;
constexpr std::int64_t kEffortOfAdvice = 1'500'000;  // About a second, and 200 MB.
// A smaller graph is built even if it cannot fit, since the refusal then says more.
constexpr std::int64_t kLeastRefusedUnbuilt = 200'000;

struct GraphSize {
  std::int64_t vertices = 0;
  std::int64_t entries = 0;
};

GraphSize size_of(const Graph& graph) { return {graph.vertices, static_cast<std::int64_t>(graph.entries())}; }

// What every mapping keeps somewhere on the mesh: x, y, and two 16-bit numbers for each entry.
std::int64_t least_bytes(GraphSize size, const Aggregation& work) {
  return size.vertices * work.features * (bytes_of(work.dtype) + bytes_of(work.accumulate)) +
         4 * size.entries;
}

std::int64_t free_bytes(const Machine& machine, Mesh mesh) {
  return std::max<std::int64_t>(0, machine.pe.sram_bytes - machine.pe.reserved_bytes) *
         static_cast<std::int64_t>(mesh.size());
}

Mesh doubled(Mesh mesh, Mesh wafer) {
  return {std::min(2 * mesh.width, wafer.width), std::min(2 * mesh.height, wafer.height)};
}

void require_room_for(GraphSize size, const Aggregation& work, bool has_layers, const Machine& machine) {
  const std::int64_t needed =
      has_layers ? size.vertices * work.features * bytes_of(work.dtype) : least_bytes(size, work);
  if (size.vertices + size.entries < kLeastRefusedUnbuilt || needed <= free_bytes(machine, machine.mesh))
    return;
  const std::string advice = needed > free_bytes(machine, machine.wafer)
                                 ? "Not even the whole wafer holds that"
                                 : fmt::format("machine.mesh needs at least {} PEs, and more for the buffers",
                                               with_commas(divide_up(needed, free_bytes(machine, {1, 1}))));
  throw FitError(
      "{} vertices of {} features need at least {} bytes of SRAM, but the {} x {} PEs have {} free. {}. "
      "run.data: host streams a graph in windows",
      with_commas(size.vertices), with_commas(work.features), with_commas(needed), machine.mesh.width,
      machine.mesh.height, with_commas(free_bytes(machine, machine.mesh)), advice);
}

class Adviser {
 public:
  Adviser(const Aggregation& work, EdgeLoop loop, const Machine& machine)
      : work_(work), loop_(loop), machine_(machine) {}

  enum class Outcome { Fits, TooLarge, Unknown };

  // It is unknown if the effort is spent, or if something other than SRAM is lacking.
  Outcome trial(const Mapping& mapping, const std::string& strategy, Mesh mesh) {
    const GraphSize size = size_of(work_.graph);
    if (least_bytes(size, work_) > free_bytes(machine_, mesh)) return Outcome::TooLarge;
    const std::int64_t effort =
        size.vertices + size.entries + kEffortOfPe * static_cast<std::int64_t>(mesh.size());
    if (effort > effort_left_) return Outcome::Unknown;
    effort_left_ -= effort;
    Machine machine = machine_;
    machine.mesh = mesh;
    Program program(machine);
    Report unused;
    try {
      const std::unique_ptr<Layout> layout =
          mapping.build(work_, loop_, {.strategy = strategy}, program, unused);
      return program.image(program.fullest_pe()).sram_bytes <= machine.pe.sram_bytes ? Outcome::Fits
                                                                                     : Outcome::TooLarge;
    } catch (const FitError&) {
      return Outcome::Unknown;
    }
  }

  // Doubles the mesh until it fits. Empty if the trials show nothing.
  std::string on_mesh(const Mapping& mapping, const std::string& strategy) {
    std::string advice;
    for (Mesh mesh = machine_.mesh;; mesh = doubled(mesh, machine_.wafer)) {
      const Outcome outcome = trial(mapping, strategy, mesh);
      if (outcome == Outcome::Fits) {
        return fmt::format(
            "So would machine.mesh: [{}, {}], with {} placement and the mapping's keys at their defaults",
            mesh.width, mesh.height, strategy);
      }
      if (outcome == Outcome::TooLarge && mesh == machine_.wafer)
        return fmt::format("With this mapping and {} placement, not even the whole wafer holds it", strategy);
      if (outcome == Outcome::TooLarge && mesh != machine_.mesh)
        advice = fmt::format("With this mapping and {} placement, {} x {} PEs are too few as well", strategy,
                             mesh.width, mesh.height);
      if (mesh == machine_.wafer) return advice;
    }
  }

 private:
  const Aggregation& work_;
  EdgeLoop loop_;
  const Machine& machine_;
  std::int64_t effort_left_ = kEffortOfAdvice;
};

}  // namespace

void require_room(const GraphConfig& graph, const Aggregation& work, bool has_layers,
                  const Machine& machine) {
  // Preprocessing may remove a generated graph's loops, but nothing else.
  const GraphSize generated{graph.generate.vertices,
                            std::max<std::int64_t>(0, graph.generate.entries - graph.generate.vertices)};
  require_room_for(graph.generated ? generated : GraphSize{graph.vertices.value_or(0)}, work, has_layers,
                   machine);
}

void require_room(const Aggregation& work, bool has_layers, const Machine& machine) {
  require_room_for(size_of(work.graph), work, has_layers, machine);
}

std::string what_would_fit(const MappingKeys& mapping, const Aggregation& work, EdgeLoop loop,
                           const PlacementConfig& placing, const Machine& machine) {
  Adviser adviser(work, loop, machine);
  const std::unique_ptr<Mapping> plain = mapping.with_defaults();
  const bool random_fits = placing.strategy != "random" &&
                           adviser.trial(mapping.chosen(), "random", machine.mesh) == Adviser::Outcome::Fits;
  std::vector<std::string> sentences{random_fits ? "So would placement.strategy: random"
                                                 : adviser.on_mesh(*plain, "random")};
  // A strategy that follows the ids may need a far larger mesh than random does.
  if (placing.strategy == "contiguous" || placing.strategy == "cyclic")
    sentences.push_back(adviser.on_mesh(*plain, placing.strategy));
  sentences.push_back(mapping.chosen().advice_on_sram());
  std::erase(sentences, "");
  return sentences.empty() ? "A larger mesh has less on each PE" : join(sentences, ". ");
}

}  // namespace wsesim
