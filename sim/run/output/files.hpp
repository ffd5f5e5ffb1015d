// Reading a file whole, and writing one so that nothing is lost.
//
// An output is either whole or not there. It may replace an empty file or an earlier output of its own kind,
// whose mode and group it keeps, and nothing else. A symbolic link stays, and the file that it leads to is
// what is judged and written. No lock is taken, since Lustre and NFS may refuse one.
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
// The first `bytes` of a file, or all of a shorter one.
std::string read_start(const std::string& path, std::size_t bytes);

std::string folder_of(const std::string& path);
void make_folder(const std::string& path);

struct FileKind {
  std::string name;  // For messages: "a timeline".
  // Whether a file, which is not empty, is one that this or an earlier version of wsesim wrote.
  std::function<bool(const std::string& path)> recognises;
};

// A kind whose files all begin with `opening`.
FileKind kind_starting_with(std::string name, std::string opening);

// A file under a temporary name beside its destination. It is removed unless it has been put in place, also
// when Ctrl-C or SIGTERM ends the process, so an earlier file stays as it was.
class Draft {
 public:
  // An empty path, or a file of another kind, is an InputError. One that cannot be written, such as a
  // read-only file, is an EnvironmentError. `ending` is for a library that wants a certain extension.
  Draft(std::string path, const FileKind& kind, std::string_view ending = "");
  // One with no destination: a private file in the folder for temporary ones.
  struct Temporary {
    std::string_view ending;
  };
  explicit Draft(Temporary file);
  Draft(const Draft&) = delete;
  Draft& operator=(const Draft&) = delete;
  ~Draft();

  const std::string& path() const { return path_; }
  void put_in_place(std::string_view more_bytes = "") const;

 private:
  void create(std::string path, bool is_private);

  std::string name_;  // As the user gave it.
  std::string destination_;
  std::string path_;
};

// Throws what write_file() would, short of a full disk. It is for before the work starts.
void check_writable(const std::string& path, const FileKind& kind);

// Through a Draft.
void write_file(const std::string& path, const FileKind& kind, std::string_view bytes);

// Removes the drafts that killed processes have left in a folder. Their writers may be on any computer, so a
// draft counts as abandoned once it has not changed for a day.
void remove_abandoned_drafts(const std::string& folder);

}  // namespace wsesim
