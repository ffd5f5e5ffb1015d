#include "sim/run/files.hpp"

#include <unistd.h>

#include <array>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

#include "sim/core/error.hpp"
#include "sim/core/text.hpp"

namespace wsesim {
namespace {

namespace fs = std::filesystem;

struct CloseFile {
  void operator()(std::FILE* file) const { std::fclose(file); }
};
using File = std::unique_ptr<std::FILE, CloseFile>;

// Holds back the signals that end a job. A mask would not do, since OpenMP's threads would take them.
class DeferredInterrupts {
 public:
  DeferredInterrupts() {
    pending_ = 0;
    for (Deferred& each : deferred_)
      each.handler = std::signal(each.signal, [](int signal) { pending_ = signal; });
  }
  ~DeferredInterrupts() {
    for (const Deferred& each : deferred_) std::signal(each.signal, each.handler);
    if (pending_ != 0) std::raise(pending_);
  }

 private:
  struct Deferred {
    int signal;
    void (*handler)(int);
  };
  std::array<Deferred, 3> deferred_{{{SIGINT}, {SIGTERM}, {SIGHUP}}};
  static inline volatile std::sig_atomic_t pending_ = 0;
};

// Jobs on several nodes may write into one folder.
std::string draft_prefix() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format(".wsesim@{}@", host.data());
}

// A file beside its destination, which is removed unless it has been put in place.
class Draft {
 public:
  explicit Draft(const std::string& path) : name_(path) {
    std::error_code error;
    destination_ = fs::weakly_canonical(path, error);  // So that a link is written through.
    if (error) fail(error.message());
    if (fs::exists(destination_) && !fs::is_regular_file(destination_)) fail("it is not a plain file");
    draft_ = destination_.parent_path() / fmt::format("{}{}.partial", draft_prefix(), getpid());
    file_.reset(std::fopen(draft_.c_str(), "wb"));
    if (!file_) fail(std::strerror(errno));
  }
  ~Draft() { std::remove(draft_.c_str()); }

  void put_in_place(std::string_view bytes) {
    const bool done = std::fwrite(bytes.data(), 1, bytes.size(), file_.get()) == bytes.size() &&
                      std::fflush(file_.get()) == 0 && fsync(fileno(file_.get())) == 0 &&
                      std::fclose(file_.release()) == 0 &&
                      std::rename(draft_.c_str(), destination_.c_str()) == 0;
    if (!done) fail(std::strerror(errno));
  }

 private:
  [[noreturn]] void fail(std::string_view reason) const {
    throw EnvironmentError("cannot write {}: {}", name_, reason);
  }

  DeferredInterrupts interrupts_;
  std::string name_;
  fs::path destination_;
  fs::path draft_;
  File file_;
};

}  // namespace

void read_blocks(const std::string& path, const std::function<void(std::string_view)>& take) {
  const File file(std::fopen(path.c_str(), "rb"));
  if (!file) throw InputError("cannot read {}: {}", path, std::strerror(errno));
  std::array<char, 1 << 16> block;
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file.get()))
    take({block.data(), count});
  if (std::ferror(file.get()) != 0) throw InputError("cannot read {}: {}", path, std::strerror(errno));
}

std::string read_file(const std::string& path, std::size_t max_bytes) {
  std::string bytes;
  read_blocks(path, [&](std::string_view block) {
    if (bytes.append(block).size() <= max_bytes) return;
    throw InputError("{} is past the limit of {} bytes", path,
                     with_commas(static_cast<std::int64_t>(max_bytes)));
  });
  return bytes;
}

std::string folder_of(const std::string& path) { return fs::absolute(path).parent_path().string(); }

void make_folder(const std::string& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw EnvironmentError("cannot make the folder {}: {}", path, error.message());
}

void check_writable(const std::string& path) { const Draft trial(path); }

void write_file(const std::string& path, std::string_view bytes) { Draft(path).put_in_place(bytes); }

void remove_abandoned_drafts(const std::string& folder) {
  const std::string prefix = draft_prefix();
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    const std::string name = entry.path().filename().string();
    if (!name.starts_with(prefix)) continue;
    const bool writer_is_gone = kill(std::atoi(name.c_str() + prefix.size()), 0) != 0 && errno == ESRCH;
    if (writer_is_gone) std::remove(entry.path().c_str());
  }
}

}  // namespace wsesim
