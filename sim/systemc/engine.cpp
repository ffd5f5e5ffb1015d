#include "sim/systemc/engine.hpp"

#include "sim/core/error.hpp"
#include "sim/systemc/child_process.hpp"
#include "sim/systemc/mesh.hpp"

namespace wsesim {

#ifdef WSESIM_HAS_SYSTEMC

bool has_systemc() { return true; }

std::unique_ptr<Simulation> open_systemc(const Program& program, const EngineOptions& options) {
  return systemc::open_in_child(systemc::open_mesh, program, options);
}

#else

bool has_systemc() { return false; }

std::unique_ptr<Simulation> open_systemc(const Program& /*program*/, const EngineOptions& /*options*/) {
  throw EnvironmentError(
      "this wsesim was built without SystemC, which run.engine: systemc needs. Install SystemC 2.3 and "
      "cereal (on Debian and Ubuntu: libsystemc-dev and libcereal-dev; elsewhere, set SYSTEMC_HOME) and "
      "build "
      "again, or use run.engine: fast");
}

#endif

}  // namespace wsesim
