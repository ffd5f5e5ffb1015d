#include "sim/systemc/engine.hpp"

#include "sim/core/error.hpp"
#include "sim/systemc/child_process.hpp"
#include "sim/systemc/mesh.hpp"

namespace wsesim {

#ifdef WSESIM_HAS_SYSTEMC

bool has_systemc() { return true; }

Result run_systemc(const Program& program, const EngineOptions& options) {
  program.check();
  return systemc::run_in_child(systemc::simulate, program, options);
}

#else

bool has_systemc() { return false; }

Result run_systemc(const Program& /*program*/, const EngineOptions& /*options*/) {
  throw EnvironmentError(
      "this wsesim was built without SystemC, which run.engine: systemc needs. Install SystemC 2.3 (on "
      "Debian "
      "and Ubuntu: libsystemc-dev; elsewhere, set SYSTEMC_HOME) and build again, or use run.engine: fast");
}

#endif

}  // namespace wsesim
