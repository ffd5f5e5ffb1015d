// The folder of a sweep. sweep.json lists the points, and points/ holds one HDF5 file for each that has
// ended.
//
// A point's file is named by a hash of all that decides its result. So a changed config, input or program
// simply asks for a file that is not there, and shards need no lock.
#pragma once

#include <string>
#include <vector>

#include "sim/run/output/hdf5.hpp"

namespace wsesim {

struct ListedPoint {
  std::string id;
  std::vector<std::string> values;  // One for each swept key.
  int width = 0;
  int height = 0;
};

enum class Status { Ok, DoesNotFit, Deadlock, Error, Missing };
std::string name_of(Status status);
constexpr bool is_failure(Status status) { return status == Status::Deadlock || status == Status::Error; }

struct PointRecord {
  Status status = Status::Missing;
  std::string message;
  std::string file;  // Relative to the folder.
  std::vector<Figure> figures;
};

struct PointList {
  std::vector<std::string> keys;
  std::vector<ListedPoint> points;
  bool check_only = false;

  // "machine.mesh=[8, 8], kernel.features=16"
  std::string describe(const ListedPoint& point) const;
  // The same, with its status and the first line of its message.
  std::string describe(const ListedPoint& point, const PointRecord& record) const;
};

// "198 ok, 2 does_not_fit"
std::string tally(const std::vector<Status>& statuses);

class SweepFolder {
 public:
  explicit SweepFolder(std::string path) : path_(std::move(path)) {}

  std::string path(const std::string& name) const;

  // Makes the folder if need be, and lists these points in it. Files of other points stay.
  void prepare(const PointList& list) const;
  PointList read_list() const;

  // A file that cannot be read counts as missing. A finished run also answers a check.
  PointRecord read(const std::string& id, bool check_only) const;
  void save(const std::string& id, bool check_only, Status status, const std::string& message,
            Hdf5Writer& file) const;

 private:
  PointRecord read_named(const std::string& name) const;

  std::string path_;
};

}  // namespace wsesim
