#include "kernels/csl/runtime/toolkit.hpp"

#include <cstdlib>
#include <filesystem>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim::csl {

namespace fs = std::filesystem;

std::string own_executable() { return fs::read_symlink("/proc/self/exe"); }

std::string tools_folder() {
  const fs::path beside = fs::path(own_executable()).parent_path();
  const fs::path installed = (beside / WSESIM_INSTALLED_TOOLS / "bin").lexically_normal();
  for (const fs::path& folder : {beside / "csl" / "bin", installed}) {
    if (std::error_code absent; fs::exists(folder / "cs_python", absent)) return folder;
  }
  throw EnvironmentError("cslc and cs_python are not in {}, where `cmake --install` puts them",
                         printable(installed.string()));
}

std::string path_with_tools() {
  const char* path = std::getenv("PATH");
  return tools_folder() + ":" + (path != nullptr ? path : "/usr/bin:/bin");
}

}  // namespace wsesim::csl
