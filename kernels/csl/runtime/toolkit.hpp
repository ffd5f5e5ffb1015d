// Where our cslc and cs_python are, and what a process needs in order to use them.
#pragma once

#include <string>

namespace wsesim::csl {

// The command `wsesim` that is running. The tools find it by the variable WSESIM.
std::string own_executable();
// The folder of the tools, and this process's PATH with that put first.
std::string tools_folder();
std::string path_with_tools();

}  // namespace wsesim::csl
