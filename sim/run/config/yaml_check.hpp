// A first pass over YAML text, which builds nothing. It refuses what the YAML library would misread or never
// finish.
#pragma once

#include <cstddef>
#include <string>

namespace wsesim {

constexpr std::size_t kMaxYamlBytes = std::size_t{16} << 20;

// Throws a YAML::Exception, with the place, for text that is not valid or that is past a limit once its
// aliases are expanded.
void check_yaml(const std::string& text);

}  // namespace wsesim
