// The routing of every colour at every router. Equal routings are stored once, since a wafer has millions.
#pragma once

#include <cstdint>
#include <map>
#include <utility>
#include <vector>

#include "fabric/routing.hpp"
#include "sim/core/machine.hpp"

namespace wsesim {

// A routing that a task may give a colour at its own router.
struct Reroute {
  Coord at;
  Color color{};
  const Routing* routing = nullptr;
};

class Fabric {
 public:
  Fabric(Mesh mesh, FabricDescription description);
  Fabric(Fabric&&) = default;
  Fabric& operator=(Fabric&&) = default;

  // These refuse a routing that the machine cannot hold, or that leaves the mesh.
  void set(Coord at, Color color, const Routing& routing);
  Reroute allow_reroute(Coord at, Color color, const Routing& routing);

  Mesh mesh() const { return mesh_; }
  const FabricDescription& description() const { return description_; }
  // The colours that any router uses, in ascending order.
  std::vector<Color> colors() const;

  // The routing at the start of a run, or null.
  const Routing* routing(Coord at, Color color) const {
    const std::vector<Entry>& entries = entries_[index_of(color)];
    return entries.empty() ? nullptr : routings_[entries[mesh_.index(at)].routing];
  }
  // The ports that the colour may ever use there, in any position and after any reroute.
  Directions inputs(Coord at, Color color) const { return entry(at, color).inputs; }
  Directions outputs(Coord at, Color color) const { return entry(at, color).outputs; }
  bool may_filter(Coord at, Color color) const { return entry(at, color).filtered; }

 private:
  struct Entry {
    std::uint32_t routing = 0;
    Directions inputs;
    Directions outputs;
    bool filtered = false;
  };

  Entry entry(Coord at, Color color) const {
    const std::vector<Entry>& entries = entries_[index_of(color)];
    return entries.empty() ? Entry{} : entries[mesh_.index(at)];
  }
  std::uint32_t admit(Coord at, Color color, const Routing& routing);
  void check(Coord at, Color color, const Routing& routing) const;

  Mesh mesh_;
  FabricDescription description_;
  std::map<Routing, std::uint32_t> numbers_;
  std::vector<const Routing*> routings_{nullptr};
  std::vector<std::vector<Entry>> entries_{kMaxColors};  // By colour, then by PE.
};

// Refuses a route that meets no matching input or goes round in a loop, and too many filters in a router.
void check_routes(const Fabric& fabric);

}  // namespace wsesim
