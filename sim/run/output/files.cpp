#include "sim/run/output/files.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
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

// A signal handler can be handed nothing, so the draft that it removes is named here.
std::atomic<const char*> live_draft = nullptr;

void remove_draft_and_end(int signal) {
  if (const char* path = live_draft) unlink(path);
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

// Jobs on several nodes may write into one folder.
std::string draft_prefix() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format(".wsesim@{}@", host.data());
}

[[noreturn]] void refuse_write(const std::string& path, std::string_view reason) {
  throw EnvironmentError("cannot write {}: {}", path, reason);
}

}  // namespace

Draft::Draft(std::string path, std::string_view ending) : name_(std::move(path)) {
  std::error_code error;
  const fs::path destination = fs::weakly_canonical(name_, error);  // So that a link is written through.
  if (error) refuse_write(name_, error.message());
  if (fs::exists(destination) && !fs::is_regular_file(destination))
    refuse_write(name_, "it is not a plain file");
  destination_ = destination;
  path_ = destination.parent_path() / fmt::format("{}{}.partial{}", draft_prefix(), getpid(), ending);
  live_draft = path_.c_str();
  swap_handlers(SIG_DFL, remove_draft_and_end);
  if (File(std::fopen(path_.c_str(), "wb"))) return;
  live_draft = nullptr;
  refuse_write(name_, std::strerror(errno));
}

Draft::~Draft() {
  std::remove(path_.c_str());
  live_draft = nullptr;
  swap_handlers(remove_draft_and_end, SIG_DFL);
}

void Draft::put_in_place(std::string_view more_bytes) const {
  File file(std::fopen(path_.c_str(), "ab"));
  const bool done = file &&
                    std::fwrite(more_bytes.data(), 1, more_bytes.size(), file.get()) == more_bytes.size() &&
                    std::fflush(file.get()) == 0 && fsync(fileno(file.get())) == 0 &&
                    std::fclose(file.release()) == 0 && std::rename(path_.c_str(), destination_.c_str()) == 0;
  if (!done) refuse_write(name_, std::strerror(errno));
}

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
