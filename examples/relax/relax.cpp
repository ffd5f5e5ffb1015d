// The temperature along a rod whose ends are held at 1 and 0, by Jacobi iteration with one cell on each PE.
// After every round of sweeps the host reads how much the cells changed, and decides whether to go on.
#include "kernels/host_link/host_link.hpp"
#include "kernels/plugin/plugin.hpp"

using namespace wsesim;

class Relax : public Kernel {
 public:
  void declare(Parameters& p) override {
    p.real("tolerance", tolerance_, {1e-6, 1}, "", "Stop once the last sweep changes no cell by more.");
    p.integer("sweeps", sweeps_, {1, 1'000'000}, "sweeps", "Those between two looks by the host.");
  }

  bool times_host_link() const override { return true; }

  Program load(const RunSettings& settings, Report& /*report*/) override {
    const Mesh mesh = settings.machine.mesh;
    if (mesh.height != 1) throw InputError("machine.mesh: the rod needs one row of PEs");
    if (!settings.numerics) throw InputError("run.numerics: the values decide when this kernel stops");
    Program program(settings.machine);
    for (int x = 0; x < mesh.width; ++x) {
      PeBuilder pe = program.at({x, 0});
      for (const Direction side : {West, East}) {
        if (pe.on_edge(side)) continue;
        pe.route(color_of(pe.at(), side), Ramp, side);
        pe.route(color_of(neighbor(pe.at(), side), opposite(side)), side, Ramp);
      }
      cell_ = pe.allocate<float>("cell", kSlots);
      round_ = pe.define("round", [this](Pe& self) { return round(self); });
    }
    return program;
  }

  void run(Host& host) override {
    const Mesh mesh = host.settings().machine.mesh;
    HostLink link(host);
    Simulation& simulation = host.open();
    const float hot = 1;
    simulation.write({0, 0}, cell_, kFromWest, std::as_bytes(std::span(&hot, 1)));
    std::int64_t rounds = 0;
    for (double largest = 2; largest > tolerance_; ++rounds) {
      for (int x = 0; x < mesh.width; ++x) simulation.activate({x, 0}, round_);
      host.advance();
      largest = 0;
      for (int x = 0; x < mesh.width; ++x) {
        float change = 0;
        simulation.read({x, 0}, cell_, kChange, std::as_writable_bytes(std::span(&change, 1)));
        largest = std::max<double>(largest, std::abs(change));
      }
      if (host.settings().data == DataHome::Host)
        link.transact(Way::Out, {HostCopy::of_words(mesh, [](Coord) { return 1; })});
    }
    verify(host.finish("the sweeps"), host.report().verification.emplace());
    host.report().add("relax.rounds", rounds, "rounds", "How often the host looked.");
    host.report().lines.push_back({"Rounds", fmt::format("{} of {} sweeps", rounds, sweeps_)});
    if (host.settings().data == DataHome::Host) return link.report();
    host.report().left_out.emplace_back("the host's look at the cells after each round");
  }

 private:
  enum Slot { kValue, kFromWest, kFromEast, kChange, kSlots };

  // Of what a PE sends to one side. Neighbours use different colours.
  static Color color_of(Coord sender, Direction side) {
    return color_number(2 * index_of(side) + sender.x % 2);
  }

  Task round(Pe& pe) const {
    const auto slot = [this](Slot which) { return cell_.slice(which, 1); };
    for (int sweep = 0; sweep < sweeps_; ++sweep) {
      for (const Direction side : {West, East}) {
        if (!pe.on_edge(side)) co_await pe.move(send(color_of(pe.at(), side)), slot(kValue));
      }
      for (const Direction side : {West, East}) {
        const Color color = color_of(neighbor(pe.at(), side), opposite(side));
        if (!pe.on_edge(side)) co_await pe.move(slot(side == West ? kFromWest : kFromEast), receive(color));
      }
      const float next = (pe.load(cell_, kFromWest) + pe.load(cell_, kFromEast)) / 2;
      pe.store(cell_, kChange, next - pe.load(cell_, kValue));
      pe.store(cell_, kValue, next);
      pe.work({.loads = 3, .stores = 2, .floats = 3, .loops = 1});
    }
  }

  // The answer is a straight line. A sweep that changes no cell by more than t leaves them within (n + 1)^2 t
  // / 4.
  void verify(const Result& result, Verification& check) const {
    const double gaps = result.mesh.width + 1;
    for (int x = 0; x < result.mesh.width; ++x) {
      if (check.compare(result.values({x, 0}, cell_)[kValue], 1 - (x + 1) / gaps,
                        gaps * gaps * tolerance_ / 4))
        check.worst = fmt::format("cell {}", x);
    }
  }

  double tolerance_ = 1e-4;
  int sweeps_ = 10;
  Array<float> cell_;  // Like the task, it has the same handle on every PE.
  TaskId round_{};
};

WSESIM_PLUGIN(plugin) { plugin.add_kernel<Relax>("relax", "Iterates until the host sees convergence."); }
