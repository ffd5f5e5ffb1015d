// What the CSL compiler is told, beside the machine.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "sim/core/types.hpp"

namespace wsesim::csl {

enum class Arch : std::uint8_t { Wse2, Wse3 };

// Gives a file's text, or nothing if there is no such file.
using SourceReader = std::function<std::optional<std::string>(const std::string& path)>;

// Bounds on compile-time work, so that an endless loop or a huge array is refused quickly.
struct Limits {
  int call_depth = 500;                       // --comptime-func-depth-limit
  std::int64_t inlined_iterations = 100'000;  // --max-inlined-iterations
  std::int64_t steps = 10'000'000;            // Statements, for a PE's code or between two layout builtins.
  std::int64_t array_elements = std::int64_t{1} << 20;  // In an array whose elements are worked on.
};

struct Options {
  std::string file;  // The one with the layout block.
  Arch arch = Arch::Wse2;
  std::string fp16_format = "f16";
  std::map<std::string, std::int64_t> params;  // Of `file`.
  std::map<std::string, std::int64_t> colors;
  std::map<std::string, int> section_addresses;  // --link-section-start-address-bytes
  std::optional<Mesh> fabric;                    // Only for @get_rectangle. By default, the rectangle.
  Coord offsets;
  int runtime_bytes = 0;  // The SRAM that the vendor's runtime would take in each PE.

  // Paths are joined to the importing file's folder and normalised, so they are relative if `file` is.
  SourceReader read_file;
  // <name> is looked for as NAME and NAME.csl in these folders, and then in the standard library.
  std::vector<std::string> import_paths;
  SourceReader read_library;  // Gets such a path as "memcpy/get_params.csl".

  Limits limits;
  bool profiles = false;  // Whether PEs count their cycles by source line.
};

}  // namespace wsesim::csl
