// HDF5 files that h5py and xarray both open. They are made in memory, so the library neither locks a
// file, which Lustre and NFS may refuse, nor meets a full disk halfway.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "sim/run/output/files.hpp"
#include "sim/run/report.hpp"

namespace wsesim {

class Hdf5Writer {
 public:
  Hdf5Writer();
  ~Hdf5Writer();

  // An attribute of the root. A flag becomes 0 or 1, and a figure with no value is left out.
  void add(const Figure& figure);
  // Each axis becomes a dimension scale in the dataset's group.
  void add(const Dataset& dataset);
  void add_texts(const std::string& path, const Axis& axis, const std::vector<std::string>& texts);

  void save(const std::string& path, const FileKind& kind);

 private:
  class File;
  std::unique_ptr<File> file_;
};

// The HDF5 files that any version of wsesim wrote with this attribute at their root.
FileKind hdf5_kind(std::string name, std::string attribute);

}  // namespace wsesim
