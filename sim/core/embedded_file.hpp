// A text file that the build puts into the binary, with wsesim_embed() of cmake/embed.cmake.
#pragma once

#include <string_view>
#include <vector>

namespace wsesim {

struct EmbeddedFile {
  std::string_view name;  // Without its folder and extension.
  std::string_view text;
};

}  // namespace wsesim
