// The files that a run reads and writes, so that none is written over and each input can be fingerprinted.
#pragma once

#include <map>
#include <set>
#include <string>

#include "sim/core/parameters.hpp"

namespace wsesim {

struct RunFiles {
  // Paths, by their key. Those under `output`, and any key called `export`, are written.
  std::map<std::string, std::string> read;
  std::map<std::string, std::string> written;
  std::set<std::string> configs;  // Where the keys were written: the config, a preset's file, a sweep.

  // Refuses an output that is one of the inputs, or a file in an input folder. `key` names it.
  void protect_inputs(const std::string& key, const std::string& output) const;
};

// `declare` has read `settings`. Outputs that would replace an input, or each other, are refused.
RunFiles files_of(const Setting& settings, const Declaration& declare,
                  std::map<std::string, std::string> plugins);

// Takes the keys of `files.written` out of a config, and with each recording its other keys.
void remove_outputs(Setting& config, const RunFiles& files);

// False for a path that is missing, and for a pipe, which can be read only once.
bool can_be_hashed(const std::string& path);
// Of a file, or of all the files in a folder. Readers go by the extension, so it counts too.
std::string hash_of_contents(const std::string& path);

}  // namespace wsesim
