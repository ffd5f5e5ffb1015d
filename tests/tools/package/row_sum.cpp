// A plug-in kernel with no graph, made of collectives: every PE ends with the sum of 1, 2, 3... along its
// row.
#include "kernels/plugin/plugin.hpp"

using namespace wsesim;

class RowSum : public Kernel {
 public:
  void declare(Parameters& p) override {
    p.flag("broadcast", broadcasts_, "Without it the result is wrong.");
  }

  Program load(const RunSettings& settings, Report& /*report*/) override {
    const Mesh mesh = settings.machine.mesh;
    Program program(settings.machine);
    for (int y = 0; y < mesh.height; ++y) {
      const Chain chain{Line::row(mesh, y), {color_number(0), color_number(1)}};
      const Broadcast back{chain.line, color_number(2), mesh.width - 1};
      chain.route(program);
      back.route(program);
      for (int x = 0; x < mesh.width; ++x) {
        PeBuilder pe = program.at({x, y});
        sum_ = pe.allocate<float>("sum", 1, Contents::of(std::vector{x + 1.0F}));
        pe.start("sum", [this, chain, back](Pe& self) { return sum(self, chain, back); });
      }
    }
    return program;
  }

  void conclude(const RunSettings& /*settings*/, const Result& result, Report& report) override {
    Verification& check = report.verification.emplace();
    const double expected = result.mesh.width * (result.mesh.width + 1) / 2.0;
    for (std::size_t pe = 0; pe < result.mesh.size(); ++pe)
      check.compare(result.values(result.mesh.coord(pe), sum_)[0], expected, 0);
  }

 private:
  Task sum(Pe& pe, Chain chain, Broadcast back) const {
    co_await chain.reduce(pe, pe.at().x, sum_);
    if (broadcasts_) co_await back.run(pe, sum_);
  }

  bool broadcasts_ = true;
  Array<float> sum_;
};

WSESIM_PLUGIN(plugin) { plugin.add_kernel<RowSum>("row_sum", ""); }
