// A program compiled from its keys, and the folder that cslc leaves for a host script.
//
//   out.json            the params and colours, where host scripts look for them
//   bin/out_rpc.json    the exported names, and the rectangle
//   bin/program         the keys and every source file, from which the program is compiled again when it runs
//   bin/memory          each PE's variables and traces at the end of the last run
//   bin/regions.*       what SdkLayout adds: its layout as CSL, and its streams and first values
#pragma once

#include "kernels/csl/compiled.hpp"
#include "kernels/csl/runtime/keys.hpp"

namespace wsesim::csl {

struct Sources {
  std::string folder;                        // Messages name the files from here.
  std::map<std::string, std::string> texts;  // By those names.
};

// What bin/program holds.
struct StoredProgram {
  Setting keys;
  Sources sources;
};

struct Build {
  // It reads the files, unless their texts are `stored`.
  Build(Keys given, const Machine& machine, const std::optional<Sources>& stored);

  Keys keys;  // `arch` is not auto.
  Sources sources;
  Compiled compiled;

  std::string path_of(const std::string& source_name) const;
  void write_folder(const std::string& folder) const;
};

StoredProgram read_compiled_folder(const std::string& folder);

}  // namespace wsesim::csl
