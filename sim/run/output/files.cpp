#include "sim/run/output/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>
#include <random>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kDraftPrefix = ".wsesim@";
constexpr std::string_view kDraftSuffix = ".partial";

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// A signal handler can be handed nothing, so the drafts that it removes are named here.
std::array<std::atomic<const char*>, 256> live_drafts{};

void remove_drafts_and_end(int signal) {
  for (const char* path : live_drafts) {
    if (path != nullptr) unlink(path);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

// Leaves alone a signal that is ignored, as under nohup, or that someone else handles.
void swap_handlers(void (*from)(int), void (*to)(int)) {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction present{};
    sigaction(signal, nullptr, &present);
    if (present.sa_handler == from) std::signal(signal, to);
  }
}

void replace_live_draft(const char* from, const char* to) {
  for (std::atomic<const char*>& slot : live_drafts) {
    if (const char* expected = from; slot.compare_exchange_strong(expected, to)) break;
  }
  if (std::ranges::any_of(live_drafts, [](const char* path) { return path != nullptr; })) {
    swap_handlers(SIG_DFL, remove_drafts_and_end);
  } else {
    swap_handlers(remove_drafts_and_end, SIG_DFL);
  }
}

// Containers share process ids and may share a host name, so only chance keeps their drafts apart.
std::string draft_name(std::string_view ending) {
  std::random_device chance("/dev/urandom");
  return fmt::format("{}{:08x}{:08x}{}{}", kDraftPrefix, chance(), chance(), kDraftSuffix, ending);
}

[[noreturn]] void refuse_read(const std::string& path) {
  const char* reason = std::strerror(errno);
  throw InputError("cannot read {}: {}", printable(path), reason);
}

[[noreturn]] void refuse_write(const std::string& path, std::string_view reason) {
  throw EnvironmentError("cannot write {}: {}", printable(path), reason);
}

void require_replaceable(const std::string& path, const FileKind& kind) {
  if (path.empty()) throw InputError("cannot write {}: the file's name is empty", kind.name);
  struct stat earlier{};
  if (stat(path.c_str(), &earlier) != 0) {
    if (errno == ENOENT) return;
    refuse_write(path, std::strerror(errno));
  }
  if (!S_ISREG(earlier.st_mode)) refuse_write(path, "it is not a plain file");
  // Renaming needs no right to the file itself, and root has every right, so the mode is looked at too.
  if ((earlier.st_mode & S_IWUSR) == 0 || access(path.c_str(), W_OK) != 0)
    refuse_write(path, "it is read-only");
  if (earlier.st_size == 0 || kind.recognises(path)) return;
  throw InputError("{} is not {} that wsesim wrote, so it is not replaced. Choose another name, or remove it",
                   printable(path), kind.name);
}

// The file at the end need not exist. stat() has already refused links that lead round in a circle.
fs::path behind_links(fs::path path) {
  while (fs::is_symlink(path)) path = path.parent_path() / fs::read_symlink(path);
  return path;
}

// If the group cannot be kept, the new one must not gain the rights of the old.
void copy_rights(const std::string& from, int to) {
  struct stat earlier{};
  if (stat(from.c_str(), &earlier) != 0) return;
  const bool keeps_group = fchown(to, earlier.st_uid, earlier.st_gid) == 0 ||
                           fchown(to, static_cast<uid_t>(-1), earlier.st_gid) == 0;
  fchmod(to, earlier.st_mode & (S_IRWXU | S_IRWXO | (keeps_group ? S_IRWXG : 0)));
}

}  // namespace

FileKind kind_starting_with(std::string name, std::string opening) {
  return {std::move(name), [opening = std::move(opening)](const std::string& path) {
            return read_start(path, opening.size()) == opening;
          }};
}

Draft::Draft(std::string path, const FileKind& kind, std::string_view ending) : name_(std::move(path)) {
  require_replaceable(name_, kind);
  const fs::path destination = behind_links(fs::absolute(name_));
  destination_ = destination;
  // The earlier file may be private, so its successor is too, until it is given the same rights.
  create(destination.parent_path() / draft_name(ending), fs::exists(destination));
}

Draft::Draft(Temporary file) : name_(fs::temp_directory_path() / draft_name(file.ending)) {
  create(name_, true);
}

void Draft::create(std::string path, bool is_private) {
  path_ = std::move(path);
  replace_live_draft(nullptr, path_.c_str());
  const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL, is_private ? 0600 : 0666);
  if (file >= 0) {
    close(file);
    return;
  }
  const char* reason = std::strerror(errno);
  replace_live_draft(path_.c_str(), nullptr);
  refuse_write(name_, reason);
}

Draft::~Draft() {
  std::remove(path_.c_str());
  replace_live_draft(path_.c_str(), nullptr);
}

void Draft::put_in_place(std::string_view more_bytes) const {
  File file(std::fopen(path_.c_str(), "r+b"));  // This fails if someone has removed the draft.
  if (file) copy_rights(destination_, fileno(file.get()));
  const bool done = file && std::fseek(file.get(), 0, SEEK_END) == 0 &&
                    std::fwrite(more_bytes.data(), 1, more_bytes.size(), file.get()) == more_bytes.size() &&
                    std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
                    std::fclose(file.release()) == 0 && std::rename(path_.c_str(), destination_.c_str()) == 0;
  if (!done) refuse_write(name_, std::strerror(errno));
}

void read_blocks(const std::string& path, const std::function<void(std::string_view)>& take) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) refuse_read(path);
  std::array<char, 1 << 16> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get()))
    take({block.data(), count});
  if (std::ferror(file.get()) != 0) refuse_read(path);
}

std::string read_file(const std::string& path, std::size_t max_bytes) {
  std::string bytes;
  read_blocks(path, [&](std::string_view block) {
    if (bytes.append(block).size() <= max_bytes) return;
    throw InputError("{} is past the limit of {} bytes", printable(path),
                     with_commas(static_cast<std::int64_t>(max_bytes)));
  });
  return bytes;
}

std::string read_start(const std::string& path, std::size_t bytes) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) refuse_read(path);
  std::string start(bytes, '\0');
  start.resize(std::fread(start.data(), 1, bytes, file.get()));
  if (std::ferror(file.get()) != 0) refuse_read(path);
  return start;
}

std::string folder_of(const std::string& path) { return fs::absolute(path).parent_path().string(); }

void make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw EnvironmentError("cannot make the folder {}: {}", printable(path), error.message());
}

void check_writable(const std::string& path, const FileKind& kind) { const Draft trial(path, kind); }

void write_file(const std::string& path, const FileKind& kind, std::string_view bytes) {
  Draft(path, kind).put_in_place(bytes);
}

void remove_abandoned_drafts(const std::string& folder) {
  const fs::file_time_type a_day_ago = fs::file_time_type::clock::now() - std::chrono::days(1);
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(kDraftPrefix) || name.find(kDraftSuffix) == std::string::npos) continue;
    std::error_code gone;  // Its writer may have put it in place just now.
    if (fs::last_write_time(entry, gone) < a_day_ago && !gone) fs::remove(entry, gone);
  }
}

}  // namespace wsesim
