// A plug-in with the mistakes that authors make. The environment names its placement, and keys spoil that.
#include <cstdio>
#include <cstdlib>

#include "kernels/plugin/plugin.hpp"

using namespace wsesim;

class Faulty : public PlacementStrategy {
 public:
  void declare(Parameters& p) override {
    p.integer("forgotten", forgotten_, {0, 10}, "vertices", "Left without a PE.");
    p.integer("unit", unit_, {0, 1000}, "", "Where all the others go.");
  }
  bool is_seeded() const override { return true; }
  VertexPes place(const PlacementProblem& problem) override {
    return VertexPes(problem.graph.vertices - forgotten_, unit_);
  }

 private:
  int forgotten_ = 0;
  int unit_ = 0;
};

const int announced = std::fputs("the plug-in's code ran\n", stderr);

#ifdef CALLS_MISSING_FUNCTION
void removed_from_wsesim();
#endif

WSESIM_PLUGIN(plugin) {
#ifdef CALLS_MISSING_FUNCTION
  removed_from_wsesim();
#endif
  if (const char* name = std::getenv("PLACEMENT")) plugin.add_placement<Faulty>(name, "");
}
