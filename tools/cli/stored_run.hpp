// A run's HDF5 file, as the source of a config that runs it again. The file may be a stranger's.
#pragma once

#include <list>
#include <string>
#include <vector>

#include "sim/run/output/files.hpp"
#include "sim/run/output/hdf5_reader.hpp"
#include "sim/run/registry.hpp"

namespace wsesim {

class StoredRun {
 public:
  explicit StoredRun(const std::string& path);

  std::int64_t cycles() const;
  std::string version() const { return text_of("wsesim_version"); }

  // The config names no output, and no code but `plugins`, of which a .py file is the host script. Each of
  // its inputs is a file that has not changed, or else the copy that was stored, which lasts as long as this
  // object. Any other is refused by name.
  Setting config(const std::vector<std::string>& plugins, const Registry& registry);

 private:
  const Figure::Value* find(const std::string& key) const;
  std::string text_of(const std::string& key) const;

  void keep_only_named_code(Setting& config, std::vector<std::string> plugins) const;
  // What is wrong with an input, or nothing.
  std::string fault_of(const std::string& key, const std::string& path) const;
  bool use_stored_copy(Setting& config, const std::string& key, const std::string& path);
  std::string dataset_for(const std::string& key, const Setting& config) const;
  std::string temporary_file(std::string_view ending, const std::string& bytes);

  std::string path_;
  Hdf5Reader file_;
  std::vector<Figure> figures_;
  std::list<Draft> copies_;
};

}  // namespace wsesim
