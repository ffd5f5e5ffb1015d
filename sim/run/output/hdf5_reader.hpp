// Reads HDF5 files that wsesim wrote, or that claim so. It takes no lock, which Lustre and NFS may refuse.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "sim/run/report.hpp"

namespace wsesim {

// Whatever is wrong with the file is an InputError.
class Hdf5Reader {
 public:
  explicit Hdf5Reader(std::string path);
  ~Hdf5Reader();

  // The attributes of the root that hold one number or text, in the order in which they were added.
  std::vector<Figure> figures() const;

  bool has(const std::string& dataset) const;
  std::vector<std::string> members(const std::string& group) const;
  std::vector<std::uint64_t> shape(const std::string& dataset) const;
  // In row-major order.
  std::vector<float> floats(const std::string& dataset) const;
  std::vector<std::int64_t> integers(const std::string& dataset) const;

 private:
  struct File;
  template <class T>
  std::vector<T> values(const std::string& dataset) const;
  auto guarded(auto action) const;

  std::string path_;
  std::unique_ptr<File> file_;
};

}  // namespace wsesim
