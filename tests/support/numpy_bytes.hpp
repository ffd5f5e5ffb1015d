#pragma once

#include <string>
#include <vector>

namespace wsesim::testing {

// A .npy file of `values`, laid out in the order given. `descr` is NumPy's name for T, such as "<i8".
template <class T>
std::string npy_bytes(const std::string& descr, const std::string& shape, const std::vector<T>& values,
                      bool fortran_order = false) {
  const std::string header = "{'descr': '" + descr +
                             "', 'fortran_order': " + (fortran_order ? "True" : "False") +
                             ", 'shape': " + shape + ", }\n";
  return std::string("\x93NUMPY\x01\x00", 8) + static_cast<char>(header.size()) + '\0' + header +
         std::string(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

}  // namespace wsesim::testing
