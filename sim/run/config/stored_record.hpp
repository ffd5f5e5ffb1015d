// The `stored` group of a config. A run adds it to the config that it stores, to record what the other keys
// cannot: what was in its input files, and which preset its machine was spelled out from.
#pragma once

#include <map>
#include <string>

#include "sim/run/config/run_files.hpp"
#include "sim/run/report.hpp"

namespace wsesim {

class StoredRecord {
 public:
  void declare(Parameters& p);

  // Refuses an input that is not what the config records under its path.
  void require_unchanged(const RunFiles& files);
  // Makes this the record of a run that has read its inputs, and reports their hashes.
  void take(const RunFiles& files, const std::string& preset, Report& report);

 private:
  const std::string& hash_of(const std::string& path);

  bool is_present_ = false;
  std::string preset_;
  std::map<std::string, std::string> expected_;  // Hashes, by path.
  std::map<std::string, std::string> found_;
};

// A config that spells out its machine overrides whichever preset it names. So naming another one later, with
// --set or in a sweep, would change only the label, and is refused.
void refuse_ignored_preset(const Setting& config);

}  // namespace wsesim
