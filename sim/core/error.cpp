#include "sim/core/error.hpp"

#include "sim/core/computer.hpp"

namespace wsesim {

Error current_error() {
  try {
    throw;
  } catch (const Error& error) {
    return {error.code(), error.what()};  // A copy would lose the text of one that overrides what().
  } catch (const std::bad_alloc&) {
    return {ExitCode::Environment, out_of_memory_message()};
  } catch (const std::exception& error) {
    return {ExitCode::Environment, error.what()};
  }
}

}  // namespace wsesim
