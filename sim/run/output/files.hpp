// Reading a file whole, and writing one so that it is either whole or not there.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace wsesim {

// A file that cannot be read, or is longer than `max_bytes`, is an InputError.
std::string read_file(const std::string& path, std::size_t max_bytes = SIZE_MAX);
void read_blocks(const std::string& path, const std::function<void(std::string_view)>& take);

std::string folder_of(const std::string& path);
void make_folder(const std::string& path);

// A file under a temporary name beside its destination. It is removed unless it has been put in place, also
// when Ctrl-C or SIGTERM ends the process, so an earlier file stays as it was. One may exist at a time.
class Draft {
 public:
  // `ending` is for a library that wants its file to have a certain extension.
  explicit Draft(std::string path, std::string_view ending = "");
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  const std::string& path() const { return path_; }
  void put_in_place(std::string_view more_bytes = "") const;

 private:
  std::string name_;  // As the user gave it.
  std::string destination_;
  std::string path_;
};

// Throws the EnvironmentError that write_file() would, short of a full disk.
void check_writable(const std::string& path);

// Through a Draft.
void write_file(const std::string& path, std::string_view bytes);

// Removes the temporary files that killed processes of this host have left in a folder.
void remove_abandoned_drafts(const std::string& folder);

}  // namespace wsesim
